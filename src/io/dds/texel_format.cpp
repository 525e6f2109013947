#include "io/dds/texel_format.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "io/parts/unpack.hpp"

namespace pxcmp::io::dds {
namespace {

using enum sample_type;

/// A letter for each channel.
pixel_layout layout_named(std::string_view letters, sample_type type) {
  std::vector<std::string> names;
  for (char const letter : letters) names.emplace_back(1, letter);
  auto const model = letters.starts_with("RGB") ? colour_model::rgb
                     : letters.starts_with('Y') ? colour_model::grey
                                                : colour_model::other;
  return interleaved_layout(model, type, names);
}

texel_format plain(std::string_view letters, sample_type type) {
  return {layout_named(letters, type), static_cast<int>(letters.size()) * size_of(type)};
}

texel_format blocks(int bytes, block_decoder* decode, std::string_view letters = "RGBA",
                    sample_type type = u8) {
  return {layout_named(letters, type), bytes, decode};
}

texel_format srgb_if(bool is_srgb, texel_format format) {
  format.is_srgb = is_srgb;
  return format;
}

/// Channels that share a pixel of up to 4 `bytes`. Those whose mask is 0 are absent.
texel_format masked(int bytes, std::string_view letters, std::array<std::uint32_t, 4> all_masks,
                    input_file const& file) {
  std::string present;
  std::vector<std::uint32_t> masks;
  int widest = 0;
  bool is_whole_bytes = true;
  for (std::size_t i = 0; i < letters.size(); ++i) {
    auto const mask = all_masks[i];
    if (mask == 0) continue;
    int const shift = std::countr_zero(mask);
    int const bits = std::popcount(mask);
    if (std::countr_one(mask >> shift) != bits || shift + bits > 8 * bytes) {
      file.fail("a colour mask has gaps or lies outside the pixel");
    }
    present += letters[i];
    masks.push_back(mask);
    widest = std::max(widest, bits);
    is_whole_bytes = is_whole_bytes && bits == 8 && shift % 8 == 0;
  }
  if (present.empty()) file.fail("every colour mask is empty");
  texel_format format{layout_named(present == "R" ? "Y" : present, unsigned_type(widest)), bytes};
  for (std::size_t i = 0; i < masks.size(); ++i) {
    auto& channel = format.layout.channels[i];
    channel.max = masks[i] >> std::countr_zero(masks[i]);
    if (is_whole_bytes) channel.offset = std::countr_zero(masks[i]) / 8;
  }
  if (is_whole_bytes) {
    format.layout.planes[0].pixel_bytes = bytes;
    return format;
  }
  format.unpack = [=, size = size_of(unsigned_type(widest))](auto* in, auto pixels, auto* out) {
    for (; pixels > 0; --pixels, in += bytes) {
      std::uint32_t pixel = 0;
      for (int i = 0; i < bytes; ++i) pixel |= std::uint32_t{in[i]} << 8 * i;
      for (auto const mask : masks) {
        auto const value = (pixel & mask) >> std::countr_zero(mask);
        for (int i = 0; i < size; ++i) *out++ = value >> 8 * i;
      }
    }
  };
  return format;
}

/// Floats of 11, 11 and 10 bits are halves without their sign and lowest bits.
texel_format small_floats() {
  return {layout_named("RGB", f16), 4, nullptr, [](auto* in, auto pixels, auto* out) {
            for (; pixels > 0; --pixels, in += 4, out += 6) {
              auto const pixel = load<std::uint32_t>(in);
              store<std::uint16_t>(out, (pixel & 0x7ff) << 4);
              store<std::uint16_t>(out + 2, (pixel >> 11 & 0x7ff) << 4);
              store<std::uint16_t>(out + 4, pixel >> 22 << 5);
            }
          }};
}

/// Three mantissas of 9 bits, and an exponent with a bias of 15.
texel_format shared_exponent() {
  return {layout_named("RGB", f32), 4, nullptr, [](auto* in, auto pixels, auto* out) {
            for (; pixels > 0; --pixels, in += 4) {
              auto const pixel = load<std::uint32_t>(in);
              float const unit = std::ldexp(1.0F, static_cast<int>(pixel >> 27) - 15 - 9);
              for (int c = 0; c < 3; ++c, out += 4) {
                store(out, unit * static_cast<float>(pixel >> 9 * c & 511));
              }
            }
          }};
}

texel_format indexed(input_file& file, std::uint64_t& offset) {
  std::array<std::uint8_t, 4 * 256> colours{};
  file.read_exactly(offset, std::as_writable_bytes(std::span{colours}));
  offset += colours.size();
  return {layout_named("RGBA", u8), 1, nullptr,
          [table = palette{colours, 4}, &file](auto* in, auto pixels, auto* out) {
            table.expand(in, 1, pixels, out, file);
          }};
}

/// Doom 3's normal maps are BC3 with red and alpha swapped.
texel_format red_in_alpha() {
  auto format = blocks(16, decode_bc3);
  std::swap(format.layout.channels[0].offset, format.layout.channels[3].offset);
  return format;
}

/// A code is four letters, or one of Direct3D 9's numbers.
texel_format coded_format(std::uint32_t code, input_file const& file) {
  // clang-format off
  switch (code) {
    case four_cc("DXT1"): return blocks(8, decode_bc1);
    case four_cc("DXT2"): case four_cc("DXT3"): return blocks(16, decode_bc2);
    case four_cc("DXT4"): case four_cc("DXT5"): return blocks(16, decode_bc3);
    case four_cc("RXGB"): return red_in_alpha();
    case four_cc("ATI1"): case four_cc("BC4U"): return blocks(8, decode_bc4, "Y");
    case four_cc("BC4S"): return blocks(8, decode_signed_bc4, "Y", i8);
    case four_cc("ATI2"): case four_cc("BC5U"): return blocks(16, decode_bc5, "RGB");
    case four_cc("BC5S"): return blocks(16, decode_signed_bc5, "RGB", i8);
    case 36: return plain("RGBA", u16);
    case 110: return plain("RGBA", i16);
    case 111: return plain("Y", f16);
    case 112: return plain("RG", f16);
    case 113: return plain("RGBA", f16);
    case 114: return plain("Y", f32);
    case 115: return plain("RG", f32);
    case 116: return plain("RGBA", f32);
    default: break;
  }
  // clang-format on
  auto const letters = std::bit_cast<std::array<unsigned char, 4>>(code);
  bool const is_text = std::all_of(letters.begin(), letters.end(),
                                   [](auto each) { return std::isalnum(each) != 0; });
  file.fail("unsupported DDS pixel format " +
            (is_text ? std::string{letters.begin(), letters.end()} : std::to_string(code)));
}

}  // namespace

/// Where a run of numbers is one layout, they are its typeless, normalised and integer forms.
texel_format dxgi_format(std::uint32_t number, input_file const& file) {
  auto const rgba = [&](int bytes, std::array<std::uint32_t, 4> masks) {
    return masked(bytes, "RGBA", masks, file);
  };
  // clang-format off
  switch (number) {
    case 2: return plain("RGBA", f32);
    case 1: case 3: return plain("RGBA", u32);
    case 4: return plain("RGBA", i32);
    case 6: return plain("RGB", f32);
    case 5: case 7: return plain("RGB", u32);
    case 8: return plain("RGB", i32);
    case 10: return plain("RGBA", f16);
    case 9: case 11: case 12: return plain("RGBA", u16);
    case 13: case 14: return plain("RGBA", i16);
    case 16: return plain("RG", f32);
    case 15: case 17: return plain("RG", u32);
    case 18: return plain("RG", i32);
    case 23: case 24: case 25: return rgba(4, {0x3ff, 0xf'fc00, 0x3ff0'0000, 0xc000'0000});
    case 26: return small_floats();
    case 27: case 28: case 29: case 30: return srgb_if(number == 29, plain("RGBA", u8));
    case 31: case 32: return plain("RGBA", i8);
    case 34: return plain("RG", f16);
    case 33: case 35: case 36: return plain("RG", u16);
    case 37: case 38: return plain("RG", i16);
    case 40: case 41: return plain("Y", f32);
    case 39: case 42: return plain("Y", u32);
    case 43: return plain("Y", i32);
    case 48: case 49: case 50: return plain("RG", u8);
    case 51: case 52: return plain("RG", i8);
    case 54: return plain("Y", f16);
    case 53: case 55: case 56: case 57: return plain("Y", u16);
    case 58: case 59: return plain("Y", i16);
    case 60: case 61: case 62: return plain("Y", u8);
    case 63: case 64: return plain("Y", i8);
    case 65: return plain("A", u8);
    case 67: return shared_exponent();
    case 70: case 71: case 72: return srgb_if(number == 72, blocks(8, decode_bc1));
    case 73: case 74: case 75: return srgb_if(number == 75, blocks(16, decode_bc2));
    case 76: case 77: case 78: return srgb_if(number == 78, blocks(16, decode_bc3));
    case 79: case 80: return blocks(8, decode_bc4, "Y");
    case 81: return blocks(8, decode_signed_bc4, "Y", i8);
    case 82: case 83: return blocks(16, decode_bc5, "RGB");
    case 84: return blocks(16, decode_signed_bc5, "RGB", i8);
    case 85: return rgba(2, {0xf800, 0x7e0, 0x1f, 0});
    case 86: return rgba(2, {0x7c00, 0x3e0, 0x1f, 0x8000});
    case 87: case 90: case 91:
      return srgb_if(number == 91, rgba(4, {0xff'0000, 0xff00, 0xff, 0xff00'0000}));
    case 88: case 92: case 93: return srgb_if(number == 93, rgba(4, {0xff'0000, 0xff00, 0xff, 0}));
    case 94: case 95: return blocks(16, decode_bc6, "RGB", f16);
    case 96: return blocks(16, decode_signed_bc6, "RGB", f16);
    case 97: case 98: case 99: return srgb_if(number == 99, blocks(16, decode_bc7));
    case 115: return rgba(2, {0xf00, 0xf0, 0xf, 0xf000});
    default: file.fail(fmt::format("unsupported DDS pixel format: DXGI format {}", number));
  }
  // clang-format on
}

texel_format format_of(legacy_format const& stated, input_file& file, std::uint64_t& offset) {
  constexpr std::uint32_t has_alpha = 0x1;
  constexpr std::uint32_t only_alpha = 0x2;
  constexpr std::uint32_t has_code = 0x4;
  constexpr std::uint32_t has_palette = 0x20;
  constexpr std::uint32_t rgb = 0x40;
  constexpr std::uint32_t luminance = 0x2'0000;
  constexpr std::uint32_t signed_bumps = 0x8'0000;
  auto const has = [&](std::uint32_t flags) { return (stated.flags & flags) != 0; };
  if (has(has_code)) return coded_format(stated.four_cc, file);
  if (has(has_palette) && stated.bits != 16) return indexed(file, offset);

  auto masks = stated.masks;
  int const bytes = static_cast<int>(stated.bits / 8);
  if (stated.bits % 8 == 0 && bytes >= 1 && bytes <= 4) {
    if (!has(has_alpha | only_alpha)) masks[3] = 0;
    if (has(rgb)) return masked(bytes, "RGBA", masks, file);
    if (has(luminance)) {
      // Pillow's masks lie outside the pixel.
      if (bytes == 1 && masks[3] == 0) masks[0] = 0xff;
      return masked(bytes, "YA", {masks[0], masks[3]}, file);
    }
    if (has(only_alpha)) return masked(bytes, "A", {masks[3]}, file);
    if (has(signed_bumps) && masks[0] == 0xff && bytes % 2 == 0) {
      return plain(bytes == 2 ? "RG" : "RGBA", i8);
    }
    if (has(signed_bumps) && masks[0] == 0xffff && bytes == 4) return plain("RG", i16);
  }
  file.fail(fmt::format("unsupported DDS pixel format: {} bits with flags {:#x}", stated.bits,
                        stated.flags));
}

}  // namespace pxcmp::io::dds
