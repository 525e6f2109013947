// When a sequence of states has converged. The host and the GPU both run this.
#pragma once

#include <cstdint>

#include "pxcmp/detail/host_device.hpp"
#include "pxcmp/outcome.hpp"

namespace pxcmp::detail {

enum class sequence_kind : std::uint8_t {
  step_loop,    ///< Each state follows from the one before, so it can cycle or stand still.
  live_stream,  ///< A camera or a watched file, which is left once it has settled.
  recording,    ///< A file or a pipe, which is read to its end and judged by its last run.
};

inline constexpr std::int64_t no_step_limit = 0x7fff'ffff'ffff'ffff;

struct stop_rule {
  sequence_kind kind = sequence_kind::step_loop;
  /// How long a run must be quiet. All zero asks for the default rule.
  state_span stable;
  std::int64_t max_steps = no_step_limit;
};

/// How a new state compares with earlier ones. To match is to pass under the caller's options.
struct state_facts {
  bool matches_anchor = false;
  bool matches_previous = false;
  /// These three are about every sample, whatever the options. Only step loops need them.
  bool equals_previous = false;
  bool equals_checkpoint = false;
  bool diverged = false;
  /// In seconds. Only a rule with a stable time needs it.
  double time = 0;
};

/// Follows states 1, 2, 3 and so on, and says when to stop.
///
/// It holds no pixels. The caller keeps two states for it: the one numbered `anchor()`, and in a
/// step loop the one numbered `checkpoint()`. Both start as state 0.
class convergence_policy {
 public:
  convergence_policy() = default;
  PXCMP_HOST_DEVICE explicit convergence_policy(stop_rule rule, double start_time = 0)
      : rule_{rule}, anchor_time_{start_time}, time_{start_time} {
    if (rule.max_steps == 0) stop(outcome::limit);
  }

  /// Takes the next state. Not to be called once `stopped()`.
  PXCMP_HOST_DEVICE void observe(state_facts const& state) {
    ++step_;
    time_ = state.time;
    if (!state.matches_anchor) begin_run(state.matches_previous);
    bool const is_loop = rule_.kind == sequence_kind::step_loop;
    if (is_loop) look_for_cycle(state);

    bool const stands_still = is_loop && state.equals_previous && !has_stable_span();
    bool const may_leave_early = rule_.kind != sequence_kind::recording || has_stable_span();
    if (state.diverged) {
      stop(outcome::diverged);
    } else if (stands_still || (may_leave_early && run_is_long_enough())) {
      stop(outcome::converged);
    } else if (period_ != 0 && previous_anchor_ >= cycle_start_) {
      // Two states of the cycle do not match. Until that is seen, it may yet converge.
      stop(outcome::cycle);
    } else if (step_ >= rule_.max_steps) {
      stop(outcome::limit);
    }
  }

  /// There are no more states.
  PXCMP_HOST_DEVICE void run_out() {
    stop(run_is_long_enough() ? outcome::converged : outcome::ended);
  }

  PXCMP_HOST_DEVICE void stop(outcome status) {
    stopped_ = true;
    status_ = status;
  }

  [[nodiscard]] PXCMP_HOST_DEVICE stop_rule const& rule() const { return rule_; }
  [[nodiscard]] PXCMP_HOST_DEVICE bool stopped() const { return stopped_; }
  /// Once `stopped()`.
  [[nodiscard]] PXCMP_HOST_DEVICE outcome status() const { return status_; }
  /// The number of the latest state.
  [[nodiscard]] PXCMP_HOST_DEVICE std::int64_t step() const { return step_; }
  [[nodiscard]] PXCMP_HOST_DEVICE std::int64_t anchor() const { return anchor_; }
  [[nodiscard]] PXCMP_HOST_DEVICE double anchor_time() const { return anchor_time_; }
  [[nodiscard]] PXCMP_HOST_DEVICE std::int64_t checkpoint() const { return checkpoint_; }
  /// 0 until a cycle is found.
  [[nodiscard]] PXCMP_HOST_DEVICE std::int64_t period() const { return period_; }

 private:
  PXCMP_HOST_DEVICE void begin_run(bool by_drift) {
    previous_anchor_ = anchor_;
    anchor_ = step_;
    anchor_time_ = time_;
    began_by_drift_ = by_drift;
  }

  /// Brent's method: a checkpoint that moves at each power of two meets a cycle of any period.
  PXCMP_HOST_DEVICE void look_for_cycle(state_facts const& state) {
    if (period_ == 0 && state.equals_checkpoint && !state.equals_previous) {
      period_ = step_ - checkpoint_;
      cycle_start_ = checkpoint_;
    }
    if ((step_ & (step_ - 1)) == 0) checkpoint_ = step_;
  }

  [[nodiscard]] PXCMP_HOST_DEVICE bool has_stable_span() const {
    return rule_.stable.states > 0 || rule_.stable.seconds > 0;
  }

  [[nodiscard]] PXCMP_HOST_DEVICE bool run_is_long_enough() const {
    // Timestamps are fractions rounded to doubles: 0.3 - 0.1 must count as 0.2.
    constexpr double time_slack = 1e-7;
    auto const quiet = step_ - anchor_;
    if (rule_.stable.states > 0) return quiet >= rule_.stable.states;
    if (has_stable_span()) {
      return quiet > 0 && time_ - anchor_time_ + time_slack >= rule_.stable.seconds;
    }
    if (quiet < (rule_.kind == sequence_kind::step_loop ? 8 : 3)) return false;
    // Small steps alone do not show that a slow solver is near its answer. Runs that lengthen do.
    return !began_by_drift_ || quiet + 1 > 2 * (anchor_ - previous_anchor_);
  }

  stop_rule rule_;
  std::int64_t step_ = 0;
  std::int64_t anchor_ = 0;
  std::int64_t previous_anchor_ = -1;
  std::int64_t checkpoint_ = 0;
  std::int64_t period_ = 0;
  /// A state that is known to lie on the cycle.
  std::int64_t cycle_start_ = 0;
  double anchor_time_ = 0;
  double time_ = 0;
  bool began_by_drift_ = false;
  bool stopped_ = false;
  outcome status_ = outcome::limit;
};

}  // namespace pxcmp::detail
