#include "io/parts/strips.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace pxcmp::io {

std::int64_t bytes_per_pixel(pixel_layout const& layout) {
  std::int64_t bytes = 0;
  for (auto const& plane : layout.planes) bytes += plane.pixel_bytes;
  return bytes;
}

strip blank_strip(frame_header const& header, std::int64_t top, std::int64_t rows,
                  byte_buffer& storage) {
  auto const [width, height] = header.size;
  rows = std::min(rows, height - top);
  return packed_strip(header.layout, width, top, rows, storage);
}

strip blank_strip(frame_header const& header, std::int64_t top, byte_buffer& storage) {
  auto const row_bytes = header.size.width * bytes_per_pixel(header.layout);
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
