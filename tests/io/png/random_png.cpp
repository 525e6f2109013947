#include "io/png/random_png.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <png.h>
#include <zlib.h>

namespace pxcmp::test {
namespace {

std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string idat_chunk(std::string const& data) {
  auto const body = "IDAT" + data;
  auto const crc = crc32(0, reinterpret_cast<Bytef const*>(body.data()), body.size());
  return big_endian(data.size()) + body + big_endian(crc);
}

/// Cuts the image data anew, into chunks that may be empty.
std::string split_at_random(std::string const& png, std::mt19937& random) {
  std::string head = png.substr(0, 8);
  std::string data;
  std::size_t at = head.size();
  while (png.compare(at + 4, 4, "IEND") != 0) {
    auto const length = png_get_uint_32(reinterpret_cast<png_const_bytep>(&png[at]));
    bool const is_data = png.compare(at + 4, 4, "IDAT") == 0;
    (is_data ? data : head) += is_data ? png.substr(at + 8, length) : png.substr(at, length + 12);
    at += length + 12;
  }
  auto const longest = std::size_t{2} << random() % 20;
  for (std::size_t done = 0; done < data.size();) {
    auto const piece = data.substr(done, random() % longest);
    head += idat_chunk(piece);
    done += piece.size();
  }
  return head + png.substr(at);
}

/// Sets a palette and transparency, and returns the number of values that a sample may have.
unsigned set_colours(png_structp png, png_infop info, png_kind kind, std::mt19937& random) {
  auto const full = static_cast<png_uint_16>((1 << kind.depth) - 1);
  png_color_16 key{.red = full, .green = 0, .blue = full, .gray = full};
  if (kind.colour_type != PNG_COLOR_TYPE_PALETTE) {
    if (kind.has_transparency) png_set_tRNS(png, info, nullptr, 0, &key);
    return 1U << std::min(kind.depth, 8);
  }
  std::vector<png_color> palette(1 + random() % (1U << kind.depth));
  std::vector<png_byte> alpha(1 + random() % palette.size());
  auto const byte = [&] { return static_cast<png_byte>(random()); };
  for (auto& colour : palette) colour = {byte(), byte(), byte()};
  std::generate(alpha.begin(), alpha.end(), byte);
  png_set_PLTE(png, info, palette.data(), static_cast<int>(palette.size()));
  if (kind.has_transparency) {
    png_set_tRNS(png, info, alpha.data(), static_cast<int>(alpha.size()), nullptr);
  }
  return palette.size();
}

}  // namespace

std::string random_png(png_kind kind, extent size, std::mt19937& random) {
  std::string bytes;
  auto* png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  auto* info = png_create_info_struct(png);
  auto const append = [](png_structp writer, png_bytep data, std::size_t length) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(data, data + length);
  };
  png_set_write_fn(png, &bytes, append, [](png_structp) {});
  png_set_IHDR(png, info, size.width, size.height, kind.depth, kind.colour_type,
               kind.interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE, 0, 0);
  auto const values = set_colours(png, info, kind, random);
  png_set_compression_level(png, static_cast<int>(random() % 4));
  png_set_compression_strategy(png, static_cast<int>(random() % (Z_FIXED + 1)));
  png_set_filter(png, 0, PNG_ALL_FILTERS);
  png_write_info(png, info);
  png_set_packing(png);

  std::vector<png_byte> row(size.width * png_get_channels(png, info) * (kind.depth == 16 ? 2 : 1));
  // The extremes make runs, and pixels of the transparent colour.
  auto const noise_share = 1 + random() % 8;
  auto const filters = 1 + random() % 5;
  auto const passes = png_set_interlace_handling(png);
  for (std::int64_t y = 0; y < passes * size.height; ++y) {
    for (auto& sample : row) {
      auto const bits = random();
      sample = bits % 8 < noise_share ? (bits >> 8) % values : (bits >> 8) % 2 * (values - 1);
    }
    png_write_row(png, row.data());
    // libpng keeps the row above only for an image that has more than one row and column.
    if (size.width > 1 && size.height > 1) {
      png_set_filter(png, 0, PNG_FILTER_NONE << random() % filters);
    }
  }
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return split_at_random(bytes, random);
}

}  // namespace pxcmp::test
