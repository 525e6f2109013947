#pragma once

#include <array>
#include <string>

#include "options/command_line.hpp"

namespace pxcmp::app {

/// What git hands to a diff driver (1, 7 or 9 words) or to a difftool command (2).
struct git_operands {
  /// Git's copies of the two versions.
  std::array<std::string, 2> files;
  /// The names to show instead, such as "a/icons/save.png".
  std::array<std::string, 2> labels;
  /// "added", "deleted" or "unmerged" if there is nothing to compare, or else empty.
  std::string event;
  std::string path;

  /// @throws usage_error
  [[nodiscard]] static git_operands parse(arguments const& words);

  /// `message` with the label in place of the copy's name that starts it.
  [[nodiscard]] std::string labelled(std::string const& message) const;
};

}  // namespace pxcmp::app
