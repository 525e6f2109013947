// Radiance pictures: three mantissas and a shared exponent for each pixel.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <sstream>
#include <string>

#include "io/simple/raster.hpp"
#include "io/simple/readers.hpp"

namespace pxcmp::io {
namespace {

constexpr int pixel_bytes = 4;

std::string read_line(byte_reader& in) {
  constexpr std::size_t longest = 1 << 16;
  std::string line;
  for (int c = in.byte(); c != '\n'; c = in.byte()) {
    if (c != '\r') line += static_cast<char>(c);
    if (line.size() > longest) in.file().fail("the header is damaged");
  }
  return line;
}

/// Reads a line such as "-Y 480 +X 640", whose first axis runs across the stored rows.
void read_resolution(byte_reader& in, frame_header& header) {
  // In the order of EXIF's orientations. Y points up.
  constexpr std::array<std::string_view, 8> orders{"-Y+X", "-Y-X", "+Y-X", "+Y+X",
                                                   "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
  std::array<char, 4> axes{};
  long long height = 0;
  long long width = 0;
  int const found = std::sscanf(read_line(in).c_str(), " %2c %12lld %2c %12lld", &axes[0], &height,
                                &axes[2], &width);
  auto const* const order =
      std::find(orders.begin(), orders.end(), std::string_view{axes.data(), 4});
  if (found != 4 || order == orders.end()) in.file().fail("the header has no valid size");
  header.size = {width, height};
  header.orientation = static_cast<int>(order - orders.begin()) + 1;
}

/// Exposures, corrections and aspects add to those in earlier lines.
void read_tag(std::string const& line, frame_tags& tags) {
  std::istringstream in{line};
  in.imbue(std::locale::classic());
  std::string key;
  std::getline(in, key, '=');
  std::vector<double> values;
  for (double value = 0; in >> value;) values.push_back(value);
  if (key == "PRIMARIES" && values.size() == 8) {
    std::copy(values.begin(), values.end(), tags.colour.end_points.emplace().begin());
  }
  if (values.empty() || *std::min_element(values.begin(), values.end()) <= 0) return;
  if (key == "EXPOSURE" || (key == "COLORCORR" && values.size() == 3)) {
    // The samples have been multiplied by these.
    for (int i = 0; i < 3; ++i) tags.scales[i].scale /= values[key == "EXPOSURE" ? 0 : i];
  }
  if (key == "PIXASPECT") tags.pixel_aspect = tags.pixel_aspect.value_or(1) / values[0];
  if (key == "GAMMA") tags.colour.gamma = values[0];
}

/// One of a pixel's four bytes for the whole row, as runs and literals.
void decode_component(byte_reader& in, std::int64_t width, std::uint8_t* out) {
  for (std::int64_t x = 0; x < width;) {
    int const code = in.byte();
    bool const is_run = code > 128;
    int const count = is_run ? code - 128 : code;
    if (count == 0 || count > width - x) in.file().fail("a run leaves the image");
    if (is_run) {
      std::fill_n(out + x, count, in.byte());
    } else {
      std::copy_n(in.take(count), count, out + x);
    }
    x += count;
  }
}

/// Decodes a row to four planes of `width` bytes.
void decode_row(byte_reader& in, std::int64_t width, std::uint8_t* row) {
  auto const start = in.window(pixel_bytes);
  if (width >= 8 && width < 0x8000 && start[0] == 2 && start[1] == 2 && start[2] < 0x80) {
    in.skip(2);
    if (in.big(2) != width) in.file().fail("a row's length is not the image's width");
    for (int i = 0; i < pixel_bytes; ++i) decode_component(in, width, row + i * width);
    return;
  }
  for (std::int64_t x = 0; x < width; ++x) {
    auto const* const pixel = in.take(pixel_bytes);
    if (pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1) {
      in.file().fail("cannot read Radiance's old run-length encoding");
    }
    for (int i = 0; i < pixel_bytes; ++i) row[i * width + x] = pixel[i];
  }
}

void to_floats(std::uint8_t const* planes, std::int64_t width, std::uint8_t* out) {
  // An exponent of 128 makes a mantissa of 256 equal 1. An exponent of 0 is black.
  static auto const scales = [] {
    std::array<float, 256> table{};
    for (int exponent = 1; exponent < 256; ++exponent) {
      table[exponent] = std::ldexp(1.F, exponent - 136);
    }
    return table;
  }();
  for (std::int64_t x = 0; x < width; ++x) {
    auto const scale = scales[planes[3 * width + x]];
    for (int i = 0; i < 3; ++i, out += sizeof(float)) {
      store(out, static_cast<float>(planes[i * width + x]) * scale);
    }
  }
}

std::optional<raster> parse_radiance(byte_reader& in, open_request const& request, bool /*first*/) {
  if (!in.file().starts_image(in.position(), "#?")) return std::nullopt;
  raster image{{.layout = layout_of({sample_type::f32, 3})}};
  auto& header = image.header;
  header.tags.scales.resize(3);
  for (auto line = read_line(in); !line.empty(); line = read_line(in)) {
    if (line.starts_with("FORMAT=32-bit_rle_xyze")) {
      header.layout = interleaved_layout(colour_model::other, sample_type::f32, {"X", "Y", "Z"});
    } else if (line.starts_with("FORMAT=") && !line.starts_with("FORMAT=32-bit_rle_rgbe")) {
      in.file().fail("cannot read a Radiance file that is neither RGBE nor XYZE");
    }
    read_tag(line, header.tags);
  }
  read_resolution(in, header);
  request.check_size(header.size);
  // Two bytes hold at most 127 of a row's.
  require_bytes(in.file(), in.position(), header.size.pixels() / 64, pixel_bytes);
  auto const width = header.size.width;
  image.stride = width * pixel_bytes;
  image.decode = [&in, width](std::uint8_t* row) { decode_row(in, width, row); };
  image.convert = [width](std::uint8_t const* planes, std::uint8_t* out) {
    to_floats(planes, width, out);
  };
  return image;
}

}  // namespace

std::unique_ptr<source> open_radiance(open_request const& request) {
  return open_rasters(request, parse_radiance, "Radiance (built in)");
}

}  // namespace pxcmp::io
