#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/byte_buffer.hpp"
#include "core/strip.hpp"
#include "io/gops.hpp"
#include "io/input_file.hpp"
#include "os/executor.hpp"
#include "pxcmp/options.hpp"

namespace pxcmp::io {

/// How a player turns a video. Frames come as they are stored.
struct display_turn {
  /// Numbered as `frame_header::orientation` is.
  int orientation = 1;
  /// What is left after the nearest right angle.
  int odd_degrees = 0;

  bool operator==(display_turn const&) const = default;
};

/// Frames, one after another, each as strips from top to bottom.
///
/// A source throws `file_error` for any damage that it can detect, prints nothing, and is used by
/// one thread at a time.
class source {
 public:
  virtual ~source() = default;

  /// Starts the next frame, once all rows of the one before were read. Returns nothing only after
  /// the rest of the file was checked, and never on the first call.
  [[nodiscard]] virtual std::optional<frame_header> next_frame() = 0;

  /// The next rows of the frame: at least one, and as many as suit the format.
  ///
  /// The pixels lie in `storage` or are kept by the strip's owner, so they stay valid during later
  /// calls with other storage. That lets a caller decode ahead without copying.
  [[nodiscard]] virtual strip read_strip(byte_buffer& storage) = 0;

  /// Before the first frame: passes up to `count` frames, if that is quicker than reading them.
  /// Returns how many it passed. `next_frame` may then return nothing at once.
  [[nodiscard]] virtual std::int64_t jump(std::int64_t /*count*/) { return 0; }

  /// The format and what decodes it, for the log: "TIFF (libtiff)".
  [[nodiscard]] virtual std::string description() const = 0;

  /// A guess from the header, for progress and planning.
  [[nodiscard]] virtual std::optional<std::int64_t> expected_frames() const { return std::nullopt; }

  /// To be asked before the first frame, which it may wait for.
  [[nodiscard]] virtual display_turn turn() { return {}; }

  /// Whether this is video that `open_gops` can try to read.
  [[nodiscard]] virtual bool has_gops() const { return false; }

  /// Reads the file anew from its start, as GOPs.
  /// @throws cannot_split, file_error
  [[nodiscard]] virtual std::unique_ptr<gop_reader> open_gops() const {
    throw cannot_split{"it has no GOPs"};
  }
};

/// What a reader is given.
struct open_request {
  std::shared_ptr<input_file> file;
  read_options options;
  /// The threads that the reader may keep busy, its caller's included.
  int threads = 1;
  /// The caller may not read to the end, so rows should be checked before they are handed out.
  bool may_stop_early = false;
  /// Frames stand for moments in time, which a photo's maps of gain or depth are not.
  bool skips_maps = false;
  /// Where those threads come from. A caller that has an executor shares it.
  std::shared_ptr<executor> workers = std::make_shared<executor>(threads);

  /// Every reader calls this with each frame's size, before it allocates for that frame.
  /// @throws file_error if the size is empty or past a limit.
  void check_size(extent size) const { check_size(size, file->name()); }
  /// The same for frames that come from no file.
  void check_size(extent size, std::string const& name) const;

  /// Passes on to `options.before_frame` how much a reader is about to hold. `check_size` has
  /// announced 4 bytes a pixel, so this is for readers that may hold more.
  void announce_memory(extent size, std::int64_t bytes_per_pixel) const;

  /// For a format that cannot be read as a stream of files: fails if its `signature` stands at
  /// `end`, where this file's data ends. Only the first of several would be compared.
  void check_no_second_file(std::uint64_t end, std::string_view signature) const;
};

/// The function that opens one format, and the entry point of a reader's module. It should leave
/// decoding to the source, which runs alongside that of the other file.
using reader_factory = std::unique_ptr<source>(open_request const&);

/// The next frame whole, with pixels that it owns; nothing after the last.
[[nodiscard]] std::optional<frame> read_frame(source& from);

/// The same for a frame that was started and has all of its rows still to come.
[[nodiscard]] strip read_all_rows(source& from, frame_header const& header);

}  // namespace pxcmp::io
