// The module that reads X window dumps.

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include <fmt/core.h>

#include "core/module.hpp"
#include "io/simple/raster.hpp"

namespace pxcmp::io {
namespace {

using namespace std::string_view_literals;

constexpr std::uint32_t true_colour = 4;
constexpr std::uint32_t direct_colour = 5;

/// As it is stored, in big-endian words.
struct xwd_header {
  std::uint32_t header_bytes, version, pixmap_format, depth, width, height, x_offset;
  std::uint32_t is_big_endian, bitmap_unit, is_high_bit_first, row_padding, bits, stride, visual;
  std::array<std::uint32_t, 3> masks;
  std::uint32_t bits_per_rgb, map_size, colours;
};

using rgb16 = std::array<std::uint16_t, 3>;

/// Entries stand in the order of their indices, whatever pixel value each names.
std::vector<rgb16> read_colours(byte_reader& in, xwd_header const& header) {
  require_bytes(in.file(), in.position(), header.colours, 12);
  std::vector<rgb16> colours(header.colours);
  for (auto& colour : colours) {
    in.skip(4);
    for (auto& sample : colour) sample = in.big(2);
    in.skip(2);
  }
  // Grey without a map runs from black to white, but a bitmap's 1 is black.
  std::uint32_t const last =
      header.visual < 2 && header.colours == 0 ? (1U << header.depth) - 1 : 0;
  for (std::uint32_t i = 0; last != 0 && last <= 0xffff && i <= last; ++i) {
    colours.emplace_back().fill(last == 1 ? (1 - i) * 0xffff : i * 0xffff / last);
  }
  return colours;
}

/// Pixel number `x` of a stored row.
std::uint32_t pixel_at(std::uint8_t const* row, std::int64_t x, xwd_header const& header) {
  if (header.bits == 1) {
    // Bits are counted within units, whose bytes have an order of their own.
    auto const swap =
        header.is_big_endian == header.is_high_bit_first ? 0 : header.bitmap_unit / 8 - 1;
    return row[x / 8 ^ swap] >> (header.is_high_bit_first != 0 ? 7 - x % 8 : x % 8) & 1;
  }
  auto const bytes = header.bits / 8;
  std::uint32_t value = 0;
  for (std::uint32_t i = 0; i < bytes; ++i) {
    value = value << 8 | row[x * bytes + (header.is_big_endian != 0 ? i : bytes - 1 - i)];
  }
  return value;
}

/// The pixel, or with direct colour each of its fields, is an index. Colours have 16 bits.
void use_colours(raster& image, xwd_header const& header, std::vector<rgb16> colours,
                 input_file const& file) {
  auto masks = header.masks;
  if (header.visual != direct_colour) masks.fill(0xffff'ffffU >> (32 - header.depth));
  if (std::count(masks.begin(), masks.end(), 0) > 0) file.fail("a colour mask is empty");
  image.header.layout = layout_of({sample_type::u16, 3});
  image.convert = [=, colours = std::move(colours), &file](auto* stored, auto* out) {
    for (std::int64_t x = 0; x < header.width; ++x) {
      auto const pixel = pixel_at(stored, x, header);
      for (int c = 0; c < 3; ++c, out += 2) {
        auto const index = (pixel & masks[c]) >> std::countr_zero(masks[c]);
        if (index >= colours.size()) file.fail("a pixel lies outside the palette");
        store(out, colours[index][c]);
      }
    }
  };
}

/// Whether any pixel has one of these bits set. `at` stands at the first row.
bool uses_bits(byte_reader const& at, xwd_header const& header, std::uint32_t bits) {
  byte_reader in{at.file(), at.position()};
  for (std::uint32_t y = 0; y < header.height; ++y) {
    auto const* const row = in.take(header.stride);
    for (std::int64_t x = 0; x < header.width; ++x) {
      if ((pixel_at(row, x, header) & bits) != 0) return true;
    }
  }
  return false;
}

/// FFmpeg keeps alpha in the fourth byte without counting it in the depth.
void use_fields(raster& image, xwd_header const& header, byte_reader const& in) {
  auto const [red, green, blue] = header.masks;
  auto const spare = ~(red | green | blue);
  bool const has_alpha = header.depth == 32 ||
                         (header.bits == 32 && header.depth == 24 && uses_bits(in, header, spare));
  bit_fields const fields{{red, green, blue, has_alpha ? spare : 0}, 4, in.file()};
  image.header.layout = fields.layout();
  image.convert = [=, pixels = std::vector<std::uint8_t>(4 * std::size_t{header.width})](
                      auto* stored, auto* out) mutable {
    auto* const words = fields.in_place() ? out : pixels.data();
    for (std::int64_t x = 0; x < header.width; ++x)
      store(words + 4 * x, pixel_at(stored, x, header));
    if (!fields.in_place()) fields.unpack(words, header.width, out);
  };
}

std::optional<raster> parse_xwd(byte_reader& in, open_request const& request, bool first) {
  constexpr std::uint32_t whole_pixels = 2;
  auto& file = in.file();
  auto const start = in.position();
  if (!first && !file.holds(start + 4, "\0\0\0\x07"sv)) return std::nullopt;
  std::array<std::uint32_t, sizeof(xwd_header) / 4> words{};
  for (auto& word : words) word = in.big(4);
  auto const header = std::bit_cast<xwd_header>(words);
  extent const size{header.width, header.height};
  request.check_size(size);
  auto const bits = header.bits;
  auto const unit =
      bits == 1 && header.is_big_endian != header.is_high_bit_first ? header.bitmap_unit : 8;
  if ((header.pixmap_format != whole_pixels && header.depth != 1) || header.x_offset != 0 ||
      (bits != 1 && bits % 8 != 0) || bits > 32 || header.visual > direct_colour) {
    file.fail(fmt::format("unsupported XWD: pixmap format {}, {} bits, offset {}",
                          header.pixmap_format, bits, header.x_offset));
  }
  if (header.header_bytes < sizeof header || header.depth < 1 || header.depth > bits ||
      (unit != 8 && unit != 16 && unit != 32) ||
      header.stride < (size.width * bits + unit - 1) / unit * unit / 8) {
    file.fail("the header is damaged");
  }
  in.seek(start + header.header_bytes);
  auto colours = read_colours(in, header);
  require_bytes(file, in.position(), header.height, header.stride);
  raster image{{size}, header.stride};
  if (header.visual == true_colour || (header.visual == direct_colour && colours.empty())) {
    use_fields(image, header, in);
  } else {
    use_colours(image, header, std::move(colours), file);
  }
  return image;
}

std::unique_ptr<source> open_xwd(open_request const& request) {
  return open_rasters(request, parse_xwd, "XWD (built in)");
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_xwd)
