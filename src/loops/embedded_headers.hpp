#pragma once

#include <span>

namespace pxcmp::loops {

struct embedded_header {
  /// As an #include spells it.
  char const* name;
  char const* text;
};

/// All that a user's step is compiled with, so that it needs no installed headers. The build
/// writes the definition, by embed_headers.cmake.
[[nodiscard]] std::span<embedded_header const> embedded_headers();

}  // namespace pxcmp::loops
