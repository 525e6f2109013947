// Sets of pixels at one bit each, read and written 64 at a time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "pxcmp/geometry.hpp"

namespace pxcmp::picture {

/// A view of bits laid out as in `pixel_mask`. With no words, the set is empty.
struct pixel_bits {
  std::span<std::uint64_t const> words;
  extent size;

  /// The bits of the pixels from `start` on, lowest first: 64, or those before column `right`.
  [[nodiscard]] std::uint64_t from(point start, std::int64_t right) const {
    auto const count = std::min<std::int64_t>(64, right - start.x);
    auto const index = start.y * size.width + start.x;
    auto const offset = index & 63;
    auto bits = words[index >> 6] >> offset;
    if (offset + count > 64) bits |= words[(index >> 6) + 1] << (64 - offset);
    return bits & ~std::uint64_t{0} >> (64 - count);
  }

  [[nodiscard]] bool has_row(std::int64_t y) const {
    return !words.empty() && y >= 0 && y < size.height;
  }

  /// Calls `visit(x, count)` for the runs in row `y`, which may lie outside. Long ones are cut up.
  template <class Visit>
  void for_each_run(std::int64_t y, Visit visit) const {
    if (!has_row(y)) return;
    for (std::int64_t x = 0; x < size.width; x += 64) {
      for (auto bits = from({x, y}, size.width); bits != 0;) {
        int const start = std::countr_zero(bits);
        visit(x + start, std::countr_one(bits >> start));
        // The carry clears the lowest run.
        bits &= bits + (std::uint64_t{1} << start);
      }
    }
  }

  /// How many of the set lie in `area`, which is inside the size.
  [[nodiscard]] std::int64_t count_in(rect const& area) const;
};

/// The changed pixels of one frame. It holds no memory until there is one.
class change_map {
 public:
  void reset(extent size);

  /// `marks` has a 0 or 1 for each pixel of `rows` rows from `top` on.
  void add(std::int64_t top, std::int64_t rows, std::uint8_t const* marks);

  [[nodiscard]] pixel_bits bits() const { return {words_, size_}; }

 private:
  extent size_;
  std::vector<std::uint64_t> words_;
};

}  // namespace pxcmp::picture
