// The module that reads PC Paintbrush files. A row holds its planes one after another.

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

#include "core/module.hpp"
#include "io/simple/raster.hpp"

namespace pxcmp::io {
namespace {

constexpr std::uint64_t header_bytes = 128;
constexpr int run_flag = 0xc0;
constexpr int longest_run = 63;

/// Expands runs of bytes, which some writers let reach across rows.
auto run_decoder(byte_reader& in, std::int64_t stride) {
  return [&in, stride, left = 0, value = std::uint8_t{}](std::uint8_t* row) mutable {
    for (std::int64_t i = 0; i < stride; ++i, --left) {
      while (left == 0) {
        value = in.byte();
        bool const is_run = value >= run_flag;
        left = is_run ? value - run_flag : 1;
        if (is_run) value = in.byte();
      }
      row[i] = value;
    }
  };
}

/// A palette of 256 colours follows the pixels, or else ends the file. Notes where it ends.
palette read_large_palette(input_file& file, std::uint64_t start, bool has_runs, raster& image) {
  constexpr std::uint64_t palette_bytes = 3 * 256;
  byte_reader in{file, start};
  if (has_runs) {
    std::vector<std::uint8_t> row(image.stride);
    auto decode = run_decoder(in, image.stride);
    for (std::int64_t y = 0; y < image.header.size.height; ++y) decode(row.data());
  } else {
    in.skip(image.stride * image.header.size.height);
  }
  if (in.peek() != 12 && file.size() > in.position() + palette_bytes) {
    in.seek(file.size() - palette_bytes - 1);
  }
  if (in.byte() != 12) file.fail("damaged: the palette is missing");
  image.end = in.position() + palette_bytes;
  return {{in.take(palette_bytes), palette_bytes}, 3};
}

/// Each plane of 1 bit gives a bit of the index.
auto bit_plane_converter(palette const& colours, std::int64_t width, int planes,
                         std::int64_t plane_bytes, input_file const& file) {
  return [=, &file, indices = std::vector<std::uint8_t>(width)](std::uint8_t const* stored,
                                                                std::uint8_t* out) mutable {
    for (std::int64_t x = 0; x < width; ++x) {
      indices[x] = 0;
      for (int p = 0; p < planes; ++p) {
        indices[x] |= (stored[p * plane_bytes + x / 8] >> (7 - x % 8) & 1) << p;
      }
    }
    colours.expand(indices.data(), 1, width, out, file);
  };
}

std::optional<raster> parse_pcx(byte_reader& in, open_request const& request, bool first) {
  auto& file = in.file();
  auto const start = in.position();
  if (!first && !in.next_is("\x0a\x05")) return std::nullopt;
  std::array<std::uint8_t, header_bytes> header{};
  std::copy_n(in.take(header_bytes), header_bytes, header.data());
  auto const word = [&](int offset) { return std::int64_t{load<std::uint16_t>(&header[offset])}; };
  bool const has_runs = header[2] != 0;
  int const bits = header[3];
  int const planes = header[65];
  auto const plane_bytes = word(66);
  extent const size{word(8) - word(4) + 1, word(10) - word(6) + 1};
  request.check_size(size);
  if (planes < 1 || planes > 4 || (planes > 1 && bits != 1 && (bits != 8 || planes == 2))) {
    file.fail(fmt::format("unsupported PCX: {} planes of {} bits", planes, bits));
  }
  if (plane_bytes * 8 < size.width * bits) file.fail("the header is damaged: rows are too short");

  raster image{{size, layout_of(rgb8)}, planes * plane_bytes};
  if (has_runs) {
    require_bytes(file, in.position(), size.height, image.stride / longest_run);
    image.decode = run_decoder(in, image.stride);
  }
  palette const small{std::span{header}.subspan(16, 3 * 16), 3};
  if (bits == 8 && planes > 1) {
    image.header.layout = layout_of({sample_type::u8, planes});
    image.convert = [=](std::uint8_t const* stored, std::uint8_t* out) {
      for (std::int64_t x = 0; x < size.width; ++x) {
        for (int p = 0; p < planes; ++p) *out++ = stored[p * plane_bytes + x];
      }
    };
  } else if (planes > 1) {
    image.convert = bit_plane_converter(small, size.width, planes, plane_bytes, file);
  } else if (bits == 8) {
    image.use(read_large_palette(file, start + header_bytes, has_runs, image), 8, layout_of(rgb8),
              file);
  } else {
    // Writers of black and white often leave the palette blank.
    bool const is_blank = bits == 1 && std::equal(&header[16], &header[19], &header[19]);
    palette const black_and_white{std::array<std::uint8_t, 6>{0, 0, 0, 255, 255, 255}, 3};
    image.use(is_blank ? black_and_white : small, bits, layout_of(rgb8), file);
  }
  return image;
}

std::unique_ptr<source> open_pcx(open_request const& request) {
  return open_rasters(request, parse_pcx, "PCX (built in)");
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_pcx)
