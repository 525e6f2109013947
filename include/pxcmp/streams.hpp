// When a stream changed, and when it stopped changing.
//
// A source is a video, an animated or multi-page image, a folder of frames in natural order, "-"
// for standard input, a pipe or a camera.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pxcmp/convergence.hpp"

namespace pxcmp {

/// Consecutive frames that do not match their anchor, which is the latest frame that changed, or
/// else frame 0.
struct change_range {
  std::int64_t first_frame = 0;
  std::int64_t last_frame = 0;
  /// The timestamps of those two frames, in seconds.
  std::optional<double> start;
  std::optional<double> end;
  /// Round all changed pixels.
  rect box;
};

struct changes_options {
  /// With a goal other than statistics, the search may end once a frame has changed.
  compare_options comparing;
  read_options reading;
  comparator_settings settings;
  /// Ranges are joined across this many quiet frames, or this long from one's end to the next's
  /// start.
  state_span gap;
  /// Ends the search as if the source had ended. May be null.
  interruption const* interrupt = nullptr;
};

/// Calls `report` on this thread with each range, as it closes. Returns whether there was any.
/// @throws file_error, usage_error, device_error
[[nodiscard]] bool find_changes(std::string const& source,
                                std::function<void(change_range const&)> const& report,
                                changes_options const& options = {});

/// Follows a source until it settles. Unless `options.stable` is given, any but a camera is read
/// to its end and judged by its last run. A YUV frame is saved as RGB.
/// @throws file_error, usage_error or device_error for trouble up to frame 0. Later trouble is a
/// result.
[[nodiscard]] convergence converge_stream(std::string const& source,
                                          converge_options const& options = {});

/// The same for a file that is overwritten or replaced, or a folder that is filled with images.
/// Times count from the call.
///
/// `producer`, unless it is empty, is a command that writes them. It runs without a shell, and is
/// stopped once the last state is saved. Without one, the files already there count too.
[[nodiscard]] convergence converge_follow(std::string const& path,
                                          std::vector<std::string> const& producer,
                                          converge_options const& options = {});

}  // namespace pxcmp
