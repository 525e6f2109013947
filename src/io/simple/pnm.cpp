// Netpbm's formats. A file may hold several images, one after another.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "io/simple/raster.hpp"
#include "io/simple/readers.hpp"

namespace pxcmp::io {
namespace {

constexpr std::uint32_t max_maxval = 65535;
constexpr std::uint32_t max_depth = 65535;

bool is_space(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_digit(int c) { return c >= '0' && c <= '9'; }

void skip_to_line_end(byte_reader& in) {
  for (int c = in.peek(); c != '\n' && c != '\r' && c >= 0; c = in.peek()) in.byte();
}

void skip_spaces_and_comments(byte_reader& in) {
  for (int c = in.peek(); is_space(c) || c == '#'; c = in.peek()) {
    in.byte();
    if (c == '#') skip_to_line_end(in);
  }
}

std::string word(byte_reader& in) {
  constexpr std::size_t longest = 64;
  skip_spaces_and_comments(in);
  std::string text;
  while (!is_space(in.peek()) && in.peek() != '#') {
    text += static_cast<char>(in.byte());
    if (text.size() > longest) in.file().fail("the header is damaged");
  }
  return text;
}

template <class Number>
Number header_number(byte_reader& in, char const* what) {
  auto const text = word(in);
  Number value{};
  auto const* const end = text.data() + text.size();
  auto const parsed = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end) {
    in.file().fail(fmt::format("the header has no valid {}", what));
  }
  return value;
}

/// One white space ends a header. CR LF counts as one, unless this header ends lines with CR alone.
void end_header(byte_reader& in, bool lines_end_in_cr) {
  if (in.peek() == '#') skip_to_line_end(in);
  if (in.byte() == '\r' && !lines_end_in_cr && in.peek() == '\n') in.byte();
}

struct pnm_header {
  extent size;
  std::uint32_t depth = 1;
  std::uint32_t maxval = 1;
  std::string tuple_type;
};

pnm_header read_pam_header(byte_reader& in) {
  pnm_header header{.depth = 0, .maxval = 0};
  for (auto key = word(in); key != "ENDHDR"; key = word(in)) {
    if (key == "WIDTH") {
      header.size.width = header_number<std::uint32_t>(in, "width");
    } else if (key == "HEIGHT") {
      header.size.height = header_number<std::uint32_t>(in, "height");
    } else if (key == "DEPTH") {
      header.depth = header_number<std::uint32_t>(in, "depth");
    } else if (key == "MAXVAL") {
      header.maxval = header_number<std::uint32_t>(in, "maxval");
    } else if (key == "TUPLTYPE") {
      while (in.peek() == ' ' || in.peek() == '\t') in.byte();
      if (!is_space(in.peek())) header.tuple_type += word(in);
      skip_to_line_end(in);
    } else {
      in.file().fail("the header has a line that PAM does not define");
    }
  }
  skip_to_line_end(in);
  return header;
}

pixel_layout layout_for(pnm_header const& header, input_file const& file) {
  if (header.maxval < 1 || header.maxval > max_maxval) file.fail("maxval must be 1 to 65535");
  if (header.depth < 1 || header.depth > max_depth) file.fail("depth must be 1 to 65535");
  auto layout = layout_of(
      {header.maxval > 255 ? sample_type::u16 : sample_type::u8, static_cast<int>(header.depth)});
  if (header.tuple_type.starts_with("CMYK") && (header.depth == 4 || header.depth == 5)) {
    layout.model = colour_model::other;
    for (std::uint32_t i = 0; i < header.depth; ++i) layout.channels[i].name = "CMYKA"[i];
  }
  for (auto& channel : layout.channels) channel.max = header.maxval;
  return layout;
}

[[noreturn]] void fail_over_maxval(input_file const& file, std::uint32_t maxval) {
  file.fail(fmt::format("a sample is above the maxval of {}", maxval));
}

std::uint32_t text_sample(byte_reader& in, std::uint32_t maxval, bool is_bit) {
  skip_spaces_and_comments(in);
  int const first = in.byte();
  if (!is_digit(first)) in.file().fail("a sample is not a number");
  std::uint32_t value = first - '0';
  while (!is_bit && value <= maxval && is_digit(in.peek())) value = 10 * value + (in.byte() - '0');
  if (value > maxval) fail_over_maxval(in.file(), maxval);
  bool const may_lack_digits = in.peek() < 0 && value != 0 && 10 * value <= maxval;
  if (may_lack_digits) in.file().fail("file is cut short, or its last number has no line end");
  return is_bit ? 1 - value : value;
}

void read_as_text(raster& image, byte_reader& in, bool is_bit) {
  auto const& channel = image.header.layout.channels[0];
  int const bytes = size_of(channel.type);
  image.decode = [&in, is_bit, bytes, maxval = channel.max, end = image.stride](std::uint8_t* row) {
    for (std::int64_t i = 0; i < end; i += bytes) {
      auto const value = text_sample(in, maxval, is_bit);
      row[i] = value & 0xff;
      if (bytes == 2) row[i + 1] = value >> 8;
    }
  };
}

void read_as_bits(raster& image) {
  auto const width = image.header.size.width;
  image.stride = (width + 7) / 8;
  image.convert = [width](std::uint8_t const* stored, std::uint8_t* out) {
    unpack_bits(stored, 1, width, out);
    for (std::int64_t x = 0; x < width; ++x) out[x] ^= 1;  // In PBM, 1 is black.
  };
}

void read_as_binary(raster& image, input_file const& file) {
  auto const maxval = image.header.layout.channels[0].max;
  if (maxval == 255) return;
  int const bytes = maxval > 255 ? 2 : 1;
  image.convert = [&file, maxval, bytes, count = image.stride / bytes](std::uint8_t const* stored,
                                                                       std::uint8_t* out) {
    if (bytes == 2) swap_bytes(stored, bytes, count, out);
    if (bytes == 1) std::copy_n(stored, count, out);
    if (maxval != max_maxval && largest_sample(out, bytes, count) > maxval) {
      fail_over_maxval(file, maxval);
    }
  };
}

/// PFM, and its half-float form. The sign of the scale gives the byte order.
raster float_raster(char kind, extent size, double scale) {
  auto const type = kind == 'F' || kind == 'f' ? sample_type::f32 : sample_type::f16;
  pixel_format const format{type, kind == 'F' || kind == 'H' ? 3 : 1};
  raster image{{size, layout_of(format)}, size.width * format.pixel_bytes(), true};
  image.header.tags.scales = {{.scale = std::abs(scale)}};
  if (scale > 0) {
    image.convert = [bytes = size_of(type), count = size.width * format.channels](
                        std::uint8_t const* stored, std::uint8_t* out) {
      swap_bytes(stored, bytes, count, out);
    };
  }
  return image;
}

std::optional<raster> parse_pnm(byte_reader& in, open_request const& request, bool /*first*/) {
  auto& file = in.file();
  skip_spaces_and_comments(in);
  if (in.peek() < 0) return std::nullopt;
  auto const kind = static_cast<char>(in.byte() == 'P' ? in.byte() : '?');
  auto const is_one_of = [kind](std::string_view kinds) { return kinds.find(kind) != kinds.npos; };
  if (!is_one_of("1234567FfHh")) file.fail("has more data than its header says");
  bool const lines_end_in_cr = in.peek() == '\r' && !in.next_is("\r\n");

  pnm_header header{.depth = is_one_of("36") ? 3U : 1U};
  if (kind == '7') {
    header = read_pam_header(in);
  } else {
    header.size = {header_number<std::uint32_t>(in, "width"),
                   header_number<std::uint32_t>(in, "height")};
  }
  request.check_size(header.size);
  if (is_one_of("FfHh")) {
    auto const scale = header_number<double>(in, "scale");
    if (scale == 0 || !std::isfinite(scale)) file.fail("the header has no valid scale");
    end_header(in, lines_end_in_cr);
    return float_raster(kind, header.size, scale);
  }
  if (is_one_of("2356")) header.maxval = header_number<std::uint32_t>(in, "maxval");
  end_header(in, lines_end_in_cr);

  raster image{{header.size, layout_for(header, file)}};
  image.stride = image.header.layout.planes[0].row_bytes(header.size.width);
  if (is_one_of("123")) {
    require_bytes(file, in.position(), header.size.pixels(), header.depth);
    read_as_text(image, in, kind == '1');
  } else if (kind == '4') {
    read_as_bits(image);
  } else {
    read_as_binary(image, file);
  }
  return image;
}

}  // namespace

std::unique_ptr<source> open_pnm(open_request const& request) {
  return open_rasters(request, parse_pnm, "PNM (built in)");
}

}  // namespace pxcmp::io
