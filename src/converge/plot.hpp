#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "core/strip.hpp"

namespace pxcmp {

/// The lowest and highest of some figures. With none, `low` is above `high`.
struct value_range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  [[nodiscard]] bool empty() const { return low > high; }

  void merge(value_range const& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

/// The changes of consecutive steps, as one column of the plot.
struct plot_column {
  value_range changed;
  value_range max_delta;
  value_range rmse;
  /// The largest difference from the anchor, at one or more of the steps.
  value_range from_anchor;

  void merge(plot_column const& other) {
    changed.merge(other.changed);
    max_delta.merge(other.max_delta);
    rmse.merge(other.rmse);
    from_anchor.merge(other.from_anchor);
  }
};

struct plot_data {
  /// Column `i` starts at step `1 + i * steps_per_column`.
  std::vector<plot_column> columns;
  std::int64_t steps_per_column = 1;
  std::int64_t steps = 0;
  std::optional<double> tolerance;
  std::optional<std::int64_t> converged_at;
};

inline constexpr extent plot_size{960, 640};

/// The entry point of the module "plot": an 8-bit RGB picture of `plot_size`.
using plot_drawer = frame(plot_data const&);

}  // namespace pxcmp
