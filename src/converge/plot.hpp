#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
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

enum class plot_colour : std::uint8_t { blue, orange, green, purple, black };

struct plot_line {
  std::string name;
  plot_colour colour = plot_colour::black;
  /// Column `i` starts at step `first_step + i * steps_per_column`.
  std::vector<value_range> columns;
};

/// Lines that share their axes.
struct plot_panel {
  std::vector<plot_line> lines;
  bool is_logarithmic = true;
  std::optional<double> tolerance;
};

struct plot_data {
  std::vector<plot_panel> panels;
  /// What a step is called.
  std::string unit = "step";
  std::int64_t first_step = 1;
  std::int64_t last_step = 0;
  std::int64_t steps_per_column = 1;
  std::optional<std::int64_t> converged_at;
};

inline constexpr int plot_width = 960;
inline constexpr int panel_height = 312;

/// The entry point of the module "plot": an 8-bit RGB picture, with the panels from top to bottom.
using plot_drawer = frame(plot_data const&);

}  // namespace pxcmp
