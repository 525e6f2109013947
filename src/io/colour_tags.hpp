#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace pxcmp::io {

/// What stands for an ICC profile in `frame_header::colour_tags`, the same in every format.
[[nodiscard]] inline std::string icc_tag(std::span<std::byte const> profile) {
  std::string_view const bytes{reinterpret_cast<char const*>(profile.data()), profile.size()};
  return "ICC " + std::to_string(std::hash<std::string_view>{}(bytes));
}

}  // namespace pxcmp::io
