#pragma once

#include <cstdint>
#include <optional>

#include "compare/frame_scan.hpp"
#include "io/source.hpp"

namespace pxcmp {

/// Sees the frames of two inputs, in host memory and on the comparing thread, up to and including
/// the first that differs. That one is read to its end whatever the goal.
class pair_observer {
 public:
  virtual ~pair_observer() = default;

  /// Before any other thread reads the inputs, unless they are views. If they match, nothing more
  /// may be shown.
  virtual void open(io::open_request const& a, io::open_request const& b) = 0;

  /// For side 0 and then 1. `header` is empty if that file has ended.
  virtual void begin_frame(int side, std::int64_t index,
                           std::optional<frame_header> const& header) = 0;
  /// Every row of both frames, whether compared or not.
  virtual void add_strip(int side, strip const& rows) = 0;
  virtual void add_compared(compared_rows const& rows) = 0;
  /// No pipe is read beyond the frame until this returns.
  virtual void end_frame(bool differs) = 0;
};

/// Whether an observer would see no change in the pair that gave `result`.
[[nodiscard]] inline bool has_nothing_to_show(comparison const& result) {
  return result.passed() && result.changed == 0;
}

}  // namespace pxcmp
