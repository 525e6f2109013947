// Sun raster files.

#include <algorithm>
#include <array>
#include <vector>

#include "io/simple/raster.hpp"
#include "io/simple/readers.hpp"

namespace pxcmp::io {
namespace {

constexpr std::uint32_t run_length_type = 2;
constexpr std::uint32_t rgb_type = 3;
constexpr std::uint32_t rgb_map = 1;
constexpr int longest_run = 256;

/// Expands runs of bytes, which may reach across rows.
auto run_decoder(byte_reader& in, std::int64_t stride) {
  return [&in, stride, left = 0, value = std::uint8_t{}](std::uint8_t* row) mutable {
    constexpr std::uint8_t escape = 0x80;
    for (std::int64_t i = 0; i < stride; ++i, --left) {
      if (left == 0) {
        value = in.byte();
        left = value == escape ? in.byte() + 1 : 1;
        if (left > 1) value = in.byte();
      }
      row[i] = value;
    }
  };
}

/// The map holds all reds, then all greens, then all blues.
palette read_map(byte_reader& in, std::uint32_t bytes) {
  auto const* const planes = in.take(bytes);
  auto const entries = bytes / 3;
  std::vector<std::uint8_t> rgb(3 * entries);
  for (std::size_t i = 0; i < rgb.size(); ++i) rgb[i] = planes[i % 3 * entries + i / 3];
  return {rgb, 3};
}

/// In 32 bits, a byte comes before the colour. It is alpha, unless it is 0 throughout.
pixel_layout wide_layout(raster const& image, byte_reader const& at, bool has_runs, bool is_rgb) {
  byte_reader in{at.file(), at.position()};
  auto decode = run_decoder(in, 4);
  bool has_alpha = false;
  for (auto left = image.header.size.pixels(); left > 0 && !has_alpha; --left) {
    std::array<std::uint8_t, 4> pixel{};
    if (has_runs) decode(pixel.data());
    has_alpha = (has_runs ? pixel[0] : *in.take(4)) != 0;
  }
  std::uint32_t const first = 0xff00;
  std::uint32_t const last = 0xff00'0000;
  return bit_fields{
      {is_rgb ? first : last, 0xff'0000, is_rgb ? last : first, has_alpha ? 0xffU : 0},
      4,
      at.file()}
      .layout();
}

std::optional<raster> parse_sun_raster(byte_reader& in, open_request const& request,
                                       bool /*first*/) {
  if (!in.file().starts_image(in.position(), "\x59\xa6\x6a\x95")) return std::nullopt;
  auto& file = in.file();
  in.skip(4);
  extent const size{in.big(4), in.big(4)};
  auto const bits = static_cast<int>(in.big(4));
  in.skip(4);  // The data's length, which old files leave 0.
  auto const type = in.big(4);
  auto const map_type = in.big(4);
  auto const map_bytes = in.big(4);
  request.check_size(size);
  if ((bits != 1 && bits != 8 && bits != 24 && bits != 32) || type > rgb_type ||
      map_type > rgb_map || map_bytes > 3 * 256 || (map_bytes != 0 && bits > 8)) {
    file.fail("cannot read a Sun raster of this depth, type or colour map");
  }

  raster image{{size}, (size.width * bits + 15) / 16 * 2};
  bool const has_runs = type == run_length_type;
  if (has_runs) {
    require_bytes(file, in.position(), size.height, image.stride / longest_run);
    image.decode = run_decoder(in, image.stride);
  }
  if (map_bytes != 0) {
    image.use(read_map(in, map_bytes), bits, layout_of(rgb8), file);
  } else if (bits == 1) {
    image.use({std::array<std::uint8_t, 2>{255, 0}, 1}, bits, layout_of(grey8), file);
  } else if (bits == 32) {
    image.header.layout = wide_layout(image, in, has_runs, type == rgb_type);
  } else {
    image.header.layout = layout_of(
        {sample_type::u8, bits / 8, type == rgb_type ? channel_order::rgb : channel_order::bgr});
  }
  return image;
}

}  // namespace

std::unique_ptr<source> open_sun_raster(open_request const& request) {
  return open_rasters(request, parse_sun_raster, "Sun raster (built in)");
}

}  // namespace pxcmp::io
