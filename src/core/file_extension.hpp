#pragma once

#include <cctype>
#include <string>
#include <string_view>

namespace pxcmp {

/// What follows the last dot in a file's own name, in lower case. Empty if there is none.
[[nodiscard]] inline std::string extension_of(std::string_view name) {
  auto const dot = name.find_last_of("./");
  std::string extension;
  if (dot == std::string_view::npos || name[dot] != '.') return extension;
  for (unsigned char const c : name.substr(dot + 1))
    extension += static_cast<char>(std::tolower(c));
  return extension;
}

}  // namespace pxcmp
