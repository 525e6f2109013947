// The module that reads X pixmaps: C source with a string for the size, for each colour and for
// each row.

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/module.hpp"
#include "io/parts/byte_reader.hpp"
#include "io/parts/planned_source.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io {
namespace {

using rgba16 = std::array<std::uint16_t, 4>;

/// X11 ignores both case and spaces in a colour's name.
std::string plain_name(std::string_view name) {
  std::string plain;
  for (unsigned char const c : name) {
    if (std::isgraph(c) != 0) plain += static_cast<char>(std::tolower(c));
  }
  return plain;
}

std::unordered_map<std::string, rgba16> read_x11_colours() {
  std::istringstream list{
#include <x11_colours.inc>
  };
  std::unordered_map<std::string, rgba16> colours;
  for (std::string line; std::getline(list, line);) {
    std::istringstream words{line};
    rgba16 colour{0, 0, 0, 255};
    std::string name;
    if (!std::getline(words >> colour[0] >> colour[1] >> colour[2], name)) continue;
    for (auto& sample : colour) sample *= 257;
    colours[plain_name(name)] = colour;
  }
  return colours;
}

/// One to four digits for each of red, green and blue.
std::optional<rgba16> hex_colour(std::string_view digits) {
  auto const count = digits.size() / 3;
  if (count < 1 || count > 4 || digits.size() % 3 != 0) return std::nullopt;
  std::uint64_t const most = (1U << 4 * count) - 1;
  rgba16 colour{0, 0, 0, 0xffff};
  for (int c = 0; c < 3; ++c) {
    auto const* const start = digits.data() + c * count;
    std::uint64_t value = 0;
    if (std::from_chars(start, start + count, value, 16).ptr != start + count) return std::nullopt;
    colour[c] = (value * 0xffff + most / 2) / most;
  }
  return colour;
}

/// A colour is given for several kinds of display, as in "m white c light blue". The best counts.
rgba16 parse_colour(std::string const& text, input_file const& file) {
  constexpr std::array<std::string_view, 5> keys{"c", "g", "g4", "m", "s"};
  std::array<std::string, keys.size()> values;
  std::string* value = nullptr;
  std::istringstream words{text};
  for (std::string word; words >> word;) {
    auto const* const key = std::find(keys.begin(), keys.end(), word);
    if (key != keys.end() && (value == nullptr || !value->empty())) {
      (value = &values[key - keys.begin()])->clear();
    } else if (value != nullptr) {
      *value += word;
    }
  }
  // The last key gives only a symbolic name.
  auto const best =
      std::find_if(values.begin(), values.end() - 1, [](auto& v) { return !v.empty(); });
  if (best == values.end() - 1) file.fail("damaged: a colour has no value");
  auto const name = plain_name(*best);
  if (name == "none") return {};
  if (name.starts_with('#')) {
    if (auto const colour = hex_colour(std::string_view{name}.substr(1))) return *colour;
  } else {
    static auto const named = read_x11_colours();
    if (auto const found = named.find(name); found != named.end()) return found->second;
  }
  file.fail("unsupported XPM colour '" + name.substr(0, 40) + "'");
}

class xpm_file {
 public:
  explicit xpm_file(open_request const& request) : request_{request}, in_{*request.file} {}

  std::optional<planned_frame> next() {
    if (width_ != 0) return check_ending();
    extent size;
    std::int64_t colours = 0;
    std::istringstream values{next_string()};
    if (!(values >> size.width >> size.height >> colours >> code_bytes_) || colours < 1 ||
        code_bytes_ < 1 || code_bytes_ > sizeof(std::uint64_t)) {
      in_.file().fail("the header is damaged, or a pixel has over 8 characters");
    }
    request_.check_size(size);
    require_bytes(in_.file(), in_.position(), size.pixels(), code_bytes_);
    width_ = size.width;
    read_colours(colours);
    return planned_frame{{size, layout_of({is_deep_ ? sample_type::u16 : sample_type::u8, 4})},
                         [this](strip const& rows) {
                           for (auto y = rows.top; y < rows.bottom(); ++y)
                             fill(row_to_fill(rows, y));
                         }};
  }

 private:
  /// Moves past comments and code to the next `wanted` character. False if the file ends first.
  bool pass(std::uint8_t wanted) {
    while (in_.peek() >= 0) {
      if (in_.next_is("/*")) {
        for (in_.skip(2); !in_.next_is("*/");) in_.byte();
        in_.skip(2);
      } else if (in_.byte() == wanted) {
        return true;
      }
    }
    return false;
  }

  /// As in libXpm, a backslash escapes nothing.
  std::string const& next_string() {
    if (!pass('"')) in_.file().fail_cut_short();
    text_.clear();
    for (auto c = in_.byte(); c != '"'; c = in_.byte()) text_ += static_cast<char>(c);
    return text_;
  }

  [[nodiscard]] std::uint64_t code_at(std::size_t at) const {
    std::uint64_t code = 0;
    for (std::size_t i = 0; i < code_bytes_; ++i) code = code << 8 | std::uint8_t(text_[at + i]);
    return code;
  }

  void read_colours(std::int64_t count) {
    for (; count > 0; --count) {
      if (next_string().size() < code_bytes_) in_.file().fail("damaged: a colour has no code");
      auto const colour = parse_colour(text_.substr(code_bytes_), in_.file());
      colours_[code_at(0)] = colour;
      for (auto const sample : colour) is_deep_ = is_deep_ || sample % 257 != 0;
    }
  }

  void fill(std::uint8_t* out) {
    if (next_string().size() < width_ * code_bytes_) in_.file().fail("damaged: a row is too short");
    for (std::size_t x = 0; x < width_; ++x) {
      auto const found = colours_.find(code_at(x * code_bytes_));
      if (found == colours_.end()) in_.file().fail("a pixel lies outside the palette");
      if (is_deep_) {
        store(out + 8 * x, found->second);
      } else {
        std::copy(found->second.begin(), found->second.end(),
                  out + 4 * x);  // Both bytes are alike.
      }
    }
  }

  std::nullopt_t check_ending() {
    constexpr std::string_view signature = "/* XPM */";
    for (; in_.peek() >= 0; in_.byte()) {
      if (in_.next_is(signature)) request_.check_no_second_file(in_.position(), signature);
    }
    return std::nullopt;
  }

  open_request const& request_;
  byte_reader in_;
  std::string text_;
  std::size_t width_ = 0;
  std::size_t code_bytes_ = 0;
  std::unordered_map<std::uint64_t, rgba16> colours_;
  /// Whether a colour needs more than 8 bits.
  bool is_deep_ = false;
};

std::unique_ptr<source> open_xpm(open_request const& request) {
  return std::make_unique<planned_source<xpm_file>>(request, "XPM (built in)");
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_xpm)
