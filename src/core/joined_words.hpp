#pragma once

#include <string>
#include <string_view>

namespace pxcmp {

/// As `fmt::join`, which needs more of fmt than the program compiles in.
template <class Words>
[[nodiscard]] std::string join_words(Words&& words, std::string_view separator) {
  std::string text;
  std::string_view before;
  for (auto const& word : words) {
    text.append(before).append(word);
    before = separator;
  }
  return text;
}

}  // namespace pxcmp
