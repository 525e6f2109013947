#pragma once

#include <optional>
#include <string>

#include "converge/plot.hpp"
#include "pxcmp/convergence.hpp"
#include "write/whole_file.hpp"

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
  void add_to_plot(state_change const& change);

  std::optional<write::whole_file> trace_;
  std::string unwritten_rows_ = "step,time,changed,max_delta,rmse\n";
  std::optional<write::whole_file> plot_;
  plot_data plotted_;
};

}  // namespace pxcmp
