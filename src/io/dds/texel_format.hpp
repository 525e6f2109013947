#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

#include "core/pixel_layout.hpp"
#include "io/dds/blocks.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io::dds {

/// How a texture's pixels are stored, and what they decode to.
struct texel_format {
  /// Of one plane.
  pixel_layout layout;
  /// Those of a 4x4 block if there is a `decode_block`, and otherwise of a pixel.
  int bytes = 0;
  block_decoder* decode_block = nullptr;
  /// Turns stored pixels into those of the layout. Empty for blocks, or if they already are.
  std::function<void(std::uint8_t const* in, std::int64_t pixels, std::uint8_t* out)> unpack;
  bool is_srgb = false;
};

/// What the header's DDS_PIXELFORMAT says.
struct legacy_format {
  std::uint32_t flags = 0;
  std::uint32_t four_cc = 0;
  std::uint32_t bits = 0;
  /// Red or luminance, green, blue, alpha.
  std::array<std::uint32_t, 4> masks{};
};

/// @throws file_error, which names the format, if it is unsupported.
[[nodiscard]] texel_format dxgi_format(std::uint32_t number, input_file const& file);

/// The same for a file without the DX10 header. A palette is read from `offset`, which it moves on.
[[nodiscard]] texel_format format_of(legacy_format const& stated, input_file& file,
                                     std::uint64_t& offset);

[[nodiscard]] constexpr std::uint32_t four_cc(std::string_view code) {
  return code[0] | code[1] << 8 | code[2] << 16 | code[3] << 24;
}

}  // namespace pxcmp::io::dds
