#pragma once

#include <string>
#include <string_view>

namespace pxcmp::report {

struct character {
  char32_t code = 0;
  /// 0 for bytes that are not UTF-8.
  std::size_t bytes = 0;
};

/// `text` must not be empty.
[[nodiscard]] character first_character(std::string_view text);

/// As `printable`, for a line of valid JSON, whose value stays as it is.
[[nodiscard]] std::string printable_json(std::string_view line);

}  // namespace pxcmp::report
