#pragma once

#include <cstdint>

#include "core/byte_buffer.hpp"
#include "core/strip.hpp"

namespace pxcmp {

/// One image's latest rows, joined across strips, for rules that look above and below a pixel.
class row_window {
 public:
  /// Adds the rows that follow those already held, and may drop the ones above `keep_from`.
  /// `more` must be in host memory.
  void append(strip const& more, pixel_layout const& layout, std::int64_t width,
              std::int64_t keep_from);

  [[nodiscard]] strip const& rows() const { return rows_; }

 private:
  strip rows_;
  /// The row that `storage_` has room up to.
  std::int64_t limit_ = 0;
  byte_buffer storage_;
  byte_buffer spare_;
};

}  // namespace pxcmp
