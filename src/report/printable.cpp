#include "report/printable.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include <fmt/core.h>

#include "pxcmp/result_text.hpp"

namespace pxcmp {

report::character report::first_character(std::string_view text) {
  constexpr std::array<char32_t, 5> least_code{0, 0, 0x80, 0x800, 0x1'0000};
  auto const lead = static_cast<unsigned char>(text.front());
  std::size_t const bytes = std::countl_one(lead);
  if (bytes == 0) return {lead, 1};
  if (bytes == 1 || bytes >= least_code.size() || bytes > text.size()) return {};
  char32_t code = lead & (0x7fU >> bytes);
  for (auto const next : text.substr(1, bytes - 1)) {
    if ((next & 0xc0) != 0x80) return {};
    code = code << 6 | (next & 0x3fU);
  }
  bool const is_surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least_code[bytes] || code > 0x10'ffff || is_surrogate) return {};
  return {code, bytes};
}

namespace {

/// C0 and C1 controls, the line and paragraph separators, and Unicode's Bidi_Control.
bool is_control(char32_t code) {
  auto const is_in = [code](char32_t first, char32_t last) {
    return code >= first && code <= last;
  };
  return code < ' ' || is_in(0x7f, 0x9f) || code == 0x061c || is_in(0x200e, 0x200f) ||
         is_in(0x2028, 0x202e) || is_in(0x2066, 0x2069);
}

std::string as_json_escape(char32_t code) { return fmt::format("\\u{:04x}", std::uint32_t{code}); }

std::string escaped(std::string_view text, std::string (*escape)(char32_t)) {
  std::string shown;
  while (!text.empty()) {
    // Nearly all text is plain ASCII.
    auto const plain =
        std::ranges::find_if(text, [](unsigned char byte) { return byte < ' ' || byte > '~'; }) -
        text.begin();
    shown += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;
    auto const [code, bytes] = report::first_character(text);
    if (bytes == 0) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else if (is_control(code)) {
      shown += escape(code);
    } else {
      shown += text.substr(0, bytes);
    }
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return shown;
}

}  // namespace

std::string printable(std::string_view text) {
  return escaped(text, [](char32_t code) {
    if (code == '\n') return std::string{"\\n"};
    return code < 0x80 ? fmt::format("\\x{:02x}", std::uint32_t{code}) : as_json_escape(code);
  });
}

std::string report::printable_json(std::string_view line) { return escaped(line, as_json_escape); }

}  // namespace pxcmp
