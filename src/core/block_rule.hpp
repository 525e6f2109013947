// How a block's average is judged. Both back ends compile this.
//
// Sums go down each column and then across the columns, on every device, so that even sums of
// floats agree to the bit.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/pixel_rule.hpp"

namespace pxcmp {

/// a - b, but 0 for samples that count as equal, such as two NaNs.
template <class Work>
PXCMP_HOST_DEVICE auto signed_difference(Work a, Work b) {
  if constexpr (std::is_integral_v<Work>) {
    // The sum over the largest block of 16-bit samples still fits.
    return static_cast<std::int32_t>(a) - static_cast<std::int32_t>(b);
  } else {
    return distance(a, b) == 0 ? 0 : a - b;
  }
}

/// One block of a strip, cut off at the image's edges.
struct block {
  point start;
  point end;

  PXCMP_HOST_DEVICE block(paired_rows const& rows, point inside)
      : start{inside.x - inside.x % rows.block, inside.y - inside.y % rows.block},
        end{start.x + rows.block < rows.width ? start.x + rows.block : rows.width,
            start.y + rows.block < rows.height ? start.y + rows.block : rows.height} {}

  /// The sum of `term(place)` over the pixels that are not ignored.
  template <class Term>
  [[nodiscard]] PXCMP_HOST_DEVICE auto sum(paired_rows const& rows, Term term) const {
    decltype(term(start)) total = 0;
    for (auto x = start.x; x < end.x; ++x) {
      decltype(total) column = 0;
      for (auto y = start.y; y < end.y; ++y) {
        if (!rows.ignores(rows.index_of({x, y}))) column += term(point{x, y});
      }
      total += column;
    }
    return total;
  }

  /// One channel's average.
  [[nodiscard]] PXCMP_HOST_DEVICE double mean(paired_rows const& rows,
                                              channel_rows const& channel) const {
    return sum(rows, [&](point place) { return channel.sample<double>(place, rows.top); }) /
           sum(rows, [](point) { return 1; });
  }

  /// Adds the block to `counts`. `largest_sum` is the largest of its channels' sums of signed
  /// differences, each as `distance(sum, 0.0)`. Returns whether the block changed.
  template <class Tally>
  PXCMP_HOST_DEVICE bool add_to(Tally& counts, paired_rows const& rows, double largest_sum) const {
    if (largest_sum == 0) return false;
    tally<double> held;
    if (rows.ignored == nullptr) {
      held.add_changes((end.x - start.x) * (end.y - start.y), rows.index_of(start),
                       bounds::between(start, {end.x - 1, end.y - 1}));
    } else {
      static_cast<void>(sum(rows, [&](point place) {
        held.add_changes(1, rows.index_of(place), bounds::between(place, place));
        return 0;
      }));
    }
    double const gap = largest_sum / static_cast<double>(held.changed);
    counts.offer_worst(gap, held.first);
    if (gap > rows.tolerance) counts.merge(held);
    return gap > rows.tolerance;
  }
};

/// The value to report for one channel at a pixel: its sample, or its block's average.
PXCMP_HOST_DEVICE inline double reported_sample(paired_rows const& rows,
                                                channel_rows const& channel, point place) {
  return rows.block > 1 ? block{rows, place}.mean(rows, channel)
                        : channel.sample<double>(place, rows.top);
}

}  // namespace pxcmp
