// Making strips, for readers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "io/source.hpp"

namespace pxcmp::io {

/// Few enough bytes that a strip is still in the cache when it is compared.
inline constexpr std::int64_t strip_bytes = 128 << 10;

/// Rows this short are worth moving together, so that they are compared as one run.
inline constexpr std::int64_t max_joined_row_bytes = 256;

/// The bytes of a pixel in all planes together, were none subsampled.
[[nodiscard]] std::int64_t bytes_per_pixel(pixel_layout const& layout);

/// An unfilled strip in `storage` from row `top` on: `rows` rows, or those that the frame has left.
[[nodiscard]] strip blank_strip(frame_header const& header, std::int64_t top, std::int64_t rows,
                                byte_buffer& storage);

/// The same with about `strip_bytes` of rows.
[[nodiscard]] strip blank_strip(frame_header const& header, std::int64_t top, byte_buffer& storage);

/// Where frame row `y` starts in a plane, not subsampled, of a strip that the caller is filling.
[[nodiscard]] inline std::uint8_t* row_to_fill(strip const& rows, std::int64_t y,
                                               std::size_t plane = 0) {
  auto const [data, stride] = rows.planes[plane];
  return reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(data)) + (y - rows.top) * stride;
}

/// For formats in which pixels can be left out: refuses a large picture that is nearly all
/// omissions, since a few damaged header bytes would otherwise cost gigabytes.
void check_coverage(input_file const& file, extent claimed, std::int64_t stored_pixels);

}  // namespace pxcmp::io
