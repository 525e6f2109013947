// The module that reads X bitmaps: C source that defines a size, and then an array of bits in which
// the lowest comes first and 1 is black. Several in a row are frames.

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>

#include "core/module.hpp"
#include "io/simple/raster.hpp"

namespace pxcmp::io {
namespace {

bool is_in_word(int letter) { return std::isalnum(letter) != 0 || letter == '_'; }

/// The next name, number or brace. Empty at the end of the file.
std::string next_word(byte_reader& in) {
  for (int next = in.peek(); !is_in_word(next); next = in.peek()) {
    if (next < 0) return {};
    if (next == '{' || next == '}') return {static_cast<char>(in.byte())};
    if (next == '/' && in.next_is("/*")) {
      for (in.skip(2); !in.next_is("*/");) in.byte();
      in.skip(1);
    }
    in.skip(1);
  }
  std::string word;
  while (is_in_word(in.peek())) word += static_cast<char>(in.byte());
  return word;
}

std::uint32_t next_number(byte_reader& in) {
  auto const word = next_word(in);
  if (in.peek() < 0) in.file().fail_cut_short();  // It might have gone on.
  bool const is_hex = word.starts_with("0x") || word.starts_with("0X");
  auto const* const end = word.data() + word.size();
  std::uint32_t value = 0;
  auto const read = std::from_chars(word.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
  if (read.ec != std::errc{} || read.ptr != end) in.file().fail("damaged: a number is missing");
  return value;
}

std::optional<raster> parse_xbm(byte_reader& in, open_request const& request, bool first) {
  extent size;
  int unit_bits = 8;
  bool has_begun = first;
  for (auto word = next_word(in); word != "{"; word = next_word(in)) {
    if (word.empty() && has_begun) in.file().fail_cut_short();
    if (word.empty()) return std::nullopt;
    has_begun = has_begun || word == "define";
    if (word.ends_with("width")) size.width = next_number(in);
    if (word.ends_with("height")) size.height = next_number(in);
    if (word == "short") unit_bits = 16;  // As in X10.
  }
  request.check_size(size);
  require_bytes(in.file(), in.position(), size.pixels() / unit_bits);
  raster image{{size, layout_of(grey8)}, size.width};
  image.header.layout.channels[0].max = 1;
  image.decode = [&in, width = size.width, unit_bits](std::uint8_t* row) {
    for (std::int64_t x = 0; x < width;) {
      auto bits = ~next_number(in);
      for (auto const end = std::min(x + unit_bits, width); x < end; bits >>= 1)
        row[x++] = bits & 1;
    }
  };
  return image;
}

std::unique_ptr<source> open_xbm(open_request const& request) {
  return open_rasters(request, parse_xbm, "XBM (built in)");
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_xbm)
