// The host's half of the default rule: whether a quiet run is still going somewhere.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>

#include "converge/gauge.hpp"
#include "converge/motion.hpp"
#include "converge/recording_history.hpp"
#include "pxcmp/detail/convergence_policy.hpp"

namespace pxcmp {

/// Takes the looks that a `convergence_policy` asks for, and stops it once the states have settled.
/// A look measures a few gaps, and there are about four for each doubling of the steps.
class settling {
 public:
  /// Gives a state that the caller may keep: the latest, the one before it or the anchor.
  using state_copier = std::function<frame(std::int64_t step)>;

  /// `policy` and `measure` must outlive this object.
  settling(detail::convergence_policy& policy, gauge const& measure, state_copier copy_of)
      : policy_{policy}, gauge_{measure}, copy_of_{std::move(copy_of)} {}

  /// To be called after each advance of the policy, the last included. A stream must advance by one
  /// state at a time.
  void follow();

  /// Whether the run, as a whole, is still going one way.
  [[nodiscard]] bool moves_one_way();

 private:
  [[nodiscard]] bool is_recording() const;
  void notice_new_run();
  void mark_middle();
  void look();
  [[nodiscard]] bool has_settled(bool has_new_trend);
  void plan_next_look();

  [[nodiscard]] std::int64_t stretch_end() const;
  void add_mark();
  [[nodiscard]] bool ends_in_noise();
  [[nodiscard]] bool only_wanders() const;
  [[nodiscard]] bool recording_has_settled();
  [[nodiscard]] bool recording_drifts();
  [[nodiscard]] bool recording_comes_back();
  [[nodiscard]] bool run_has_grown(double gap::*measure, double factor);
  [[nodiscard]] int straight_steps();

  frame const& state(std::int64_t step);
  [[nodiscard]] gap between(std::int64_t from, std::int64_t to);

  detail::convergence_policy& policy_;
  gauge const& gauge_;
  state_copier copy_of_;
  /// Those that a later look needs, by number.
  std::map<std::int64_t, frame> states_;

  /// The jump from which `trend_` counts its time.
  std::int64_t jump_ = 0;
  trend trend_;
  /// The states at the ends of the last two stretches.
  std::deque<std::int64_t> marks_;

  std::int64_t anchor_ = -1;
  /// The run's next test for noise, and the state that it measures from.
  std::int64_t noise_test_ = 0;
  std::int64_t noise_base_ = 0;
  /// In a stream, the run's states at the last two powers of two.
  std::deque<std::int64_t> middles_;
  recording_history history_;
};

}  // namespace pxcmp
