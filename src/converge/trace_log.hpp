#pragma once

#include <optional>
#include <string>

#include "converge/trace_files.hpp"
#include "pxcmp/convergence.hpp"

namespace pxcmp {

/// Turns the change at each state into the trace and the plot, in memory that does not grow.
class trace_log {
 public:
  /// Either name may be empty.
  /// @throws file_error, here and below.
  trace_log(std::string const& trace, std::string const& plot);

  void add(state_change const& change);

  /// Whether the plot has room for the latest state's distance from its anchor.
  [[nodiscard]] bool wants_anchor_distance() const;
  void add_anchor_distance(double distance);

  /// The plot shows the tolerance of `result`, and its step of convergence.
  void finish(convergence const& result);

  /// Whether it writes anything, and so needs the figures of every state.
  [[nodiscard]] bool is_kept() const { return trace_ || plot_; }

 private:
  void add_row(state_change const& change);

  std::optional<trace_table> trace_;
  std::optional<trace_plot> plot_;
};

}  // namespace pxcmp
