#pragma once

#include <algorithm>

#include "core/strip.hpp"

namespace pxcmp {

/// The part that two frames have in common. Results count from its top left corner.
struct frame_overlap {
  frame_overlap(frame_header const& a, frame_header const& b)
      : size_a{a.size}, size_b{b.size}, coincide{a.size == b.size && a.origin == b.origin} {
    auto const common = intersection({a.origin.x, a.origin.y, a.size.width, a.size.height},
                                     {b.origin.x, b.origin.y, b.size.width, b.size.height});
    if (common.width == 0) return;
    size = {common.width, common.height};
    start_a = {common.x - a.origin.x, common.y - a.origin.y};
    start_b = {common.x - b.origin.x, common.y - b.origin.y};
  }

  struct row_range {
    std::int64_t top;
    std::int64_t bottom;
  };

  /// The rows of the common part that both strips hold; none unless top is above bottom.
  [[nodiscard]] row_range rows_in_both(strip const& a, strip const& b) const {
    return {std::max({std::int64_t{0}, a.top - start_a.y, b.top - start_b.y}),
            std::min({size.height, a.bottom() - start_a.y, b.bottom() - start_b.y})};
  }

  extent size_a;
  extent size_b;
  /// The frames have one size and one origin.
  bool coincide;
  extent size;
  /// Where the common part starts in each frame.
  point start_a;
  point start_b;

  bool operator==(frame_overlap const&) const = default;
};

}  // namespace pxcmp
