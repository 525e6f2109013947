#include "io/rows/strips.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace pxcmp::io {

strip blank_strip(frame_header const& header, std::int64_t top, std::int64_t rows,
                  byte_buffer& storage) {
  auto const [width, height] = header.size;
  rows = std::min(rows, height - top);
  storage.reset(packed_bytes(header.layout, width, top, rows));
  return packed_strip(header.layout, width, top, rows, storage.data());
}

strip blank_strip(frame_header const& header, std::int64_t top, byte_buffer& storage) {
  std::int64_t row_bytes = 0;
  for (auto const& plane : header.layout.planes) row_bytes += plane.row_bytes(header.size.width);
  return blank_strip(header, top, std::max<std::int64_t>(strip_bytes / row_bytes, 1), storage);
}

void check_coverage(input_file const& file, extent claimed, std::int64_t stored_pixels) {
  constexpr std::int64_t always_allowed = 3840 * 2160;
  if (claimed.pixels() > always_allowed && stored_pixels < claimed.pixels() / 64) {
    file.fail(fmt::format("claims {}x{} pixels but stores only {}", claimed.width, claimed.height,
                          stored_pixels));
  }
}

}  // namespace pxcmp::io
