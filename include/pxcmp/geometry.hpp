#pragma once

#include <cstdint>

namespace pxcmp {

/// A place in an image. Columns and rows count from 0 at the top left.
struct point {
  std::int64_t x = 0;
  std::int64_t y = 0;

  bool operator==(point const&) const = default;
};

/// A size in pixels.
struct extent {
  std::int64_t width = 0;
  std::int64_t height = 0;

  [[nodiscard]] constexpr std::int64_t pixels() const { return width * height; }
  bool operator==(extent const&) const = default;
};

struct rect {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;

  bool operator==(rect const&) const = default;
};

/// The pixels in both; an empty rectangle if there are none.
[[nodiscard]] constexpr rect intersection(rect const& a, rect const& b) {
  auto const x = a.x > b.x ? a.x : b.x;
  auto const y = a.y > b.y ? a.y : b.y;
  auto const right = a.x + a.width < b.x + b.width ? a.x + a.width : b.x + b.width;
  auto const bottom = a.y + a.height < b.y + b.height ? a.y + a.height : b.y + b.height;
  return x < right && y < bottom ? rect{x, y, right - x, bottom - y} : rect{};
}

/// The largest width or height of an image. Their product is limited only by memory.
inline constexpr std::int64_t max_side = 0x7fff'ffff;

}  // namespace pxcmp
