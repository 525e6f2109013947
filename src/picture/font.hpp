// Loading OpenCV for its fonts would take longer than a screenshot's whole picture.
#pragma once

#include <cstdint>
#include <string_view>

namespace pxcmp::picture {

inline constexpr std::int64_t glyph_pitch = 6;
inline constexpr std::int64_t glyph_height = 7;

/// One row of a letter, with a space where it has no ink. One that the font lacks is drawn as '?'.
[[nodiscard]] std::string_view glyph_row(char letter, std::int64_t y);

}  // namespace pxcmp::picture
