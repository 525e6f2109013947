#pragma once

#include <optional>

#include "compare/engine.hpp"
#include "converge/driver.hpp"
#include "converge/state_source.hpp"

namespace pxcmp {

/// Judges whole frames with the general comparison, so every layout and option works.
class frame_judge final : public state_judge {
 public:
  /// `source` and `engine` must outlive the judge.
  frame_judge(state_source& source, sequence_kind kind, scan_engine& engine,
              compare_options options);

  std::optional<state_change> begin(deadline const& until) override;
  void advance(convergence_policy& policy, deadline const& until,
               std::vector<state_change>& changes) override;
  void measure(state_change& latest) override;
  [[nodiscard]] pixel_layout layout() const override { return anchor_.header.layout; }
  [[nodiscard]] frame copy_of(std::int64_t step, convergence_policy const& policy) override;
  void check_output(std::string const& name) const override;
  void save(write::whole_file& file) override;
  [[nodiscard]] std::string device() const override { return device_; }

 private:
  [[nodiscard]] std::optional<double> time_of(frame const& state, deadline const& clock) const;
  [[nodiscard]] bool passes(frame const& a, frame const& b, compare_options options);

  state_source& source_;
  bool is_loop_;
  scan_engine& engine_;
  compare_options options_;
  std::string device_;
  frame latest_;
  frame before_;
  frame anchor_;
  bool is_measured_ = true;
  bool has_diverged_ = false;
  /// These two are kept only in a step loop.
  frame start_;
  frame checkpoint_;
};

}  // namespace pxcmp
