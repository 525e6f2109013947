#include "converge/trace_log.hpp"

#include <fmt/core.h>

#include "core/module.hpp"
#include "write/image_writer.hpp"

namespace pxcmp {
namespace {

template <class Number>
std::string cell(std::optional<Number> const& figure) {
  return figure ? fmt::format("{}", *figure) : "";
}

template <class Number>
value_range range_of(std::optional<Number> const& figure) {
  if (!figure) return {};
  return {static_cast<double>(*figure), static_cast<double>(*figure)};
}

void join_columns_in_pairs(plot_data& data) {
  auto& columns = data.columns;
  for (std::size_t i = 0; i < columns.size() / 2; ++i) {
    columns[i] = columns[2 * i];
    columns[i].merge(columns[2 * i + 1]);
  }
  columns.resize(columns.size() / 2);
  data.steps_per_column *= 2;
}

}  // namespace

trace_log::trace_log(std::string const& trace, std::string const& plot) {
  if (!trace.empty()) trace_.emplace(trace);
  if (plot.empty()) return;
  write::check_holds(plot, {plot_size, layout_of(rgb8)});
  plot_.emplace(plot);
}

void trace_log::add(state_change const& change) {
  if (trace_) add_row(change);
  if (plot_ && change.step > 0) add_to_plot(change);
}

bool trace_log::wants_anchor_distance() const {
  return plot_ && !plotted_.columns.empty() && plotted_.columns.back().from_anchor.empty();
}

void trace_log::add_anchor_distance(double distance) {
  plotted_.columns.back().from_anchor = {distance, distance};
}

void trace_log::finish(convergence const& result) {
  if (trace_) {
    trace_->write(unwritten_rows_);
    trace_->commit();
  }
  if (plot_) {
    plotted_.tolerance = result.tolerance;
    plotted_.converged_at = result.converged_at;
    write::save_image(*plot_, load_module<plot_drawer>("plot")(plotted_));
  }
}

void trace_log::add_row(state_change const& change) {
  constexpr std::size_t bytes_per_write = 1 << 16;
  unwritten_rows_ += fmt::format("{},{},{},{},{}\n", change.step,
                                 change.time ? fmt::format("{:.6f}", *change.time) : "",
                                 cell(change.changed), cell(change.max_delta), cell(change.rmse));
  if (unwritten_rows_.size() < bytes_per_write) return;
  try {
    trace_->write(unwritten_rows_);
  } catch (file_error const&) {
    trace_.reset();  // A trace with a gap must never be committed.
    throw;
  }
  unwritten_rows_.clear();
}

void trace_log::add_to_plot(state_change const& change) {
  constexpr std::int64_t most_columns = 2048;
  if (change.step > most_columns * plotted_.steps_per_column) join_columns_in_pairs(plotted_);
  plotted_.steps = change.step;
  plotted_.columns.resize((change.step - 1) / plotted_.steps_per_column + 1);
  plotted_.columns.back().merge(
      {range_of(change.changed), range_of(change.max_delta), range_of(change.rmse)});
}

}  // namespace pxcmp
