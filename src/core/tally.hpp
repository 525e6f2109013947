// Partial results. One associative merge serves lanes, GPU blocks, threads, strips and frames.
#pragma once

#include <cstdint>
#include <limits>

#include "pxcmp/detail/distance.hpp"
#include "pxcmp/geometry.hpp"

namespace pxcmp {

/// The index of no pixel. It loses to every real one.
inline constexpr std::int64_t no_index = std::numeric_limits<std::int64_t>::max();

/// The outermost changed columns and rows. With no change, left is beyond right.
struct bounds {
  std::int32_t left = max_side;
  std::int32_t top = max_side;
  std::int32_t right = -1;
  std::int32_t bottom = -1;

  PXCMP_HOST_DEVICE void merge(bounds const& other) {
    left = other.left < left ? other.left : left;
    top = other.top < top ? other.top : top;
    right = other.right > right ? other.right : right;
    bottom = other.bottom > bottom ? other.bottom : bottom;
  }

  [[nodiscard]] PXCMP_HOST_DEVICE static bounds between(point first, point last) {
    return {static_cast<std::int32_t>(first.x), static_cast<std::int32_t>(first.y),
            static_cast<std::int32_t>(last.x), static_cast<std::int32_t>(last.y)};
  }
};

/// What is known of some pixels. An index is `y * width + x` in the frame.
template <class Work, class Sum = sum_type<Work>>
struct tally {
  std::int64_t changed = 0;
  std::int64_t first = no_index;
  bounds box;
  /// The largest distance, tolerated or not, and the earliest pixel that has it.
  Work peak = 0;
  std::int64_t worst = no_index;
  Sum sum = 0;
  Sum squares = 0;

  /// `count` changed pixels, of which `index` is the earliest.
  PXCMP_HOST_DEVICE void add_changes(std::int64_t count, std::int64_t index, bounds const& area) {
    changed += count;
    first = index < first ? index : first;
    box.merge(area);
  }

  [[nodiscard]] PXCMP_HOST_DEVICE bool is_beaten_by(Work distance, std::int64_t index) const {
    return distance > peak || (distance == peak && distance > 0 && index < worst);
  }

  PXCMP_HOST_DEVICE void offer_worst(Work distance, std::int64_t index) {
    if (!is_beaten_by(distance, index)) return;
    peak = distance;
    worst = index;
  }

  /// The distances in the pixel at `index`, or in several from there on.
  PXCMP_HOST_DEVICE void add_distances(distances<Work> const& some, std::int64_t index) {
    offer_worst(some.peak, index);
    sum += some.sum;
    squares += some.squares;
  }

  template <class OtherWork, class OtherSum>
  PXCMP_HOST_DEVICE void merge(tally<OtherWork, OtherSum> const& other) {
    add_changes(other.changed, other.first, other.box);
    offer_worst(other.peak, other.worst);
    sum += other.sum;
    squares += other.squares;
  }
};

}  // namespace pxcmp
