#include "converge/settling.hpp"

#include <algorithm>
#include <bit>

namespace pxcmp {

using detail::convergence_policy;
using detail::sequence_kind;

void settling::follow() {
  notice_new_run();
  if (policy_.has_stable_span() || is_recording()) mark_middle();
  if (policy_.has_stable_span()) return;
  if (policy_.stopped() && policy_.status() != outcome::limit &&
      policy_.status() != outcome::ended) {
    return;
  }
  // Any frame of a recording may prove to be among its last.
  if (policy_.wants_look() || policy_.stopped() || is_recording()) look();
}

bool settling::is_recording() const { return policy_.rule().kind == sequence_kind::recording; }

void settling::notice_new_run() {
  if (anchor_ == policy_.anchor()) return;
  if (policy_.anchor() > 0) history_.end_run(policy_.anchor() - std::max<std::int64_t>(anchor_, 0));
  middles_.clear();
  anchor_ = policy_.anchor();
  noise_base_ = policy_.first_noise_base();
  noise_test_ = policy_.first_noise_test();
  if (jump_ == policy_.jump() && !policy_.has_stable_span()) return;
  jump_ = policy_.jump();
  trend_ = {};
  marks_.clear();
  states_.clear();
}

void settling::look() {
  auto const step = policy_.step();
  bool const is_last = policy_.stopped();
  if (step == noise_base_) state(step);
  if (step > 0 && (is_recording() || step == noise_test_ - 2)) {
    state(step - 1);
    state(step);
  }
  if (is_recording() && !is_last && !gauge_.is_exact()) {
    history_.add_frame(step != jump_ && gauge_.are_equal(state(step - 1), state(step)));
  }
  // The last stretch may be cut short, but by no more than half.
  bool const ends_stretch = step == stretch_end() || (is_last && !marks_.empty() &&
                                                      step - marks_.back() >= stretch_end() - step);
  if (ends_stretch) add_mark();

  bool const may_settle = !is_recording() || (is_last && policy_.status() == outcome::ended &&
                                              policy_.quiet_states() + 1 > history_.rhythm());
  if (may_settle && has_settled(ends_stretch || is_last)) return policy_.stop(outcome::converged);
  plan_next_look();
}

bool settling::has_settled(bool has_new_trend) {
  if (policy_.quiet_states() < policy_.least_quiet()) return false;
  bool const is_most_of_trend = 3 * policy_.quiet_states() >= 2 * (policy_.step() - jump_);
  if (has_new_trend && (trend_.has_died_out() || (is_most_of_trend && trend_.is_fading_walk()))) {
    return true;
  }
  if (policy_.step() == policy_.rule().max_steps && trend_.seems_done_by(policy_.step() - jump_)) {
    return true;
  }
  if (!policy_.looks_quiet()) return false;
  if (is_recording()) return recording_has_settled();
  return (has_new_trend && only_wanders()) || (policy_.step() == noise_test_ && ends_in_noise());
}

/// No more frames can be had, and a lossy codec's noise is too uneven to be known by its steps. So
/// a run that is no slow approach passes, unless it is seen to drift.
bool settling::recording_has_settled() {
  if (gauge_.is_exact() || history_.stands_still()) return true;
  if (recording_drifts()) return false;
  auto const step = policy_.step();
  if (ends_in_noise() || only_wanders()) return true;
  if (straight_steps() > 0 && !recording_comes_back()) return false;
  if (2 * policy_.quiet_states() >= step) return true;
  if (jump_ != anchor_) return false;
  // An approach slows down bit by bit. Here the motion must have stopped at once.
  auto const last_move = between(jump_ - 1, jump_);
  return last_move.rms >= 1.5 * between(anchor_, step).rms ||
         (last_move.peak >= 2 && history_.previous_run() == 1);
}

bool settling::recording_drifts() {
  if (recording_comes_back()) return false;
  auto const since = anchor_ - jump_;
  // A drift of under a level shows only as ever more pixels that have changed.
  bool const spreads =
      run_has_grown(&gap::rms, 1.3) && trend_.count_bends(since, 4, &bend::moves_on) == 4;
  return spreads || moves_one_way() || straight_steps() == 2 ||
         trend_.count_bends(since, 3, &bend::is_straight) >= 2 ||
         (run_has_grown(&gap::peak, 1.6) && trend_.count_bends(since, 3, &bend::peaks_add_up) >= 2);
}

/// A flicker goes straight for a while, but it has turned back before and gets no further.
bool settling::recording_comes_back() {
  return trend_.count_bends(anchor_ - jump_, 8, &bend::turns_back) >= 2 &&
         !run_has_grown(&gap::rms, 1.3) && !run_has_grown(&gap::peak, 1.6);
}

/// Whether the distance from the anchor is over `factor` times its most in the run's first half.
bool settling::run_has_grown(double gap::*measure, double factor) {
  return between(anchor_, policy_.step()).*measure >
         factor * history_.early_reach(policy_.quiet_states()).*measure;
}

/// How many of the last two steps went on in the direction of the step before.
int settling::straight_steps() {
  auto const is_straight = [this](std::int64_t end) {
    bend const steps{between(end - 2, end - 1), between(end - 1, end), between(end - 2, end)};
    return steps.has_moves() && steps.cosine() > 0.9 ? 1 : 0;
  };
  return is_straight(policy_.step()) + is_straight(policy_.step() - 1);
}

void settling::plan_next_look() {
  auto const step = policy_.step();
  if (step == noise_test_ && !is_recording()) {
    noise_base_ = step;
    noise_test_ += convergence_policy::noise_span(policy_.quiet_states());
    state(step);
  }
  policy_.plan_looks(step < noise_base_       ? noise_base_
                     : step < noise_test_ - 2 ? noise_test_ - 2
                                              : noise_test_,
                     stretch_end());
  auto const first_recent = (is_recording() ? step : noise_test_) - 3;
  std::erase_if(states_, [&](auto const& each) {
    return each.first < first_recent && each.first != noise_base_ &&
           !(is_recording() && each.first == jump_ - 1) &&
           std::count(middles_.begin(), middles_.end(), each.first) == 0 &&
           std::count(marks_.begin(), marks_.end(), each.first) == 0;
  });
}

std::int64_t settling::stretch_end() const {
  return jump_ + (marks_.empty() ? trend::first_time : trend::time_after(trend_.time()));
}

void settling::add_mark() {
  auto const step = policy_.step();
  state(step);
  if (!marks_.empty()) {
    trend_.add(step - jump_, between(marks_.back(), step),
               marks_.size() > 1 ? between(marks_.front(), step) : gap{});
  }
  if (is_recording()) history_.add_distance(policy_.quiet_states(), between(anchor_, step));
  marks_.push_back(step);
  if (marks_.size() > 2) marks_.pop_front();
}

bool settling::ends_in_noise() {
  auto const step = policy_.step();
  auto base = noise_base_;
  // A recording is tested only once, so its base is not renewed.
  if (is_recording() && !marks_.empty() && marks_.front() <= step - 3) {
    base = std::max(base, marks_.front());
  }
  return last_steps{
      {between(step - 3, step - 2), between(step - 2, step - 1), between(step - 1, step)},
      between(step - 2, step),
      between(base, step),
      step - base}
      .are_noise();
}

bool settling::only_wanders() const {
  // A recording can offer no more frames, so fewer have to do.
  if (is_recording()) return trend_.wanders_since(anchor_ - jump_, 2);
  // The random walk of a few pixels may seem to wander for a while.
  constexpr std::int64_t patience = 64;
  return policy_.quiet_states() >= std::min(policy_.step() / 2, patience) &&
         trend_.wanders_since(anchor_ - jump_, trend::most_wandering_stretches);
}

/// A stream may repeat frames, so its last step says little. Its run is cut at a power of two.
void settling::mark_middle() {
  auto const quiet = static_cast<std::uint64_t>(policy_.quiet_states());
  if (policy_.rule().kind == sequence_kind::step_loop || !std::has_single_bit(quiet)) return;
  if (!middles_.empty() && middles_.back() == policy_.step()) return;
  state(middles_.emplace_back(policy_.step()));
  if (middles_.size() <= 2) return;
  if (policy_.has_stable_span()) states_.erase(middles_.front());
  middles_.pop_front();
}

bool settling::moves_one_way() {
  auto const step = policy_.step();
  if (policy_.quiet_states() < 2) return false;
  auto const middle = middles_.empty() ? step - 1 : middles_.front();
  bend const moves{between(anchor_, middle), between(middle, step), between(anchor_, step)};
  double const speed_before = moves.first.rms / static_cast<double>(middle - anchor_);
  double const speed = moves.second.rms / static_cast<double>(step - middle);
  return moves.is_straight() && speed > speed_before / 8;
}

frame const& settling::state(std::int64_t step) {
  auto const kept = states_.find(step);
  return (kept != states_.end() ? kept : states_.emplace(step, copy_of_(step)).first)->second;
}

gap settling::between(std::int64_t from, std::int64_t to) {
  // Every change is then a jump, and no gap is measured across one.
  return gauge_.is_exact() ? gap{} : gauge_.between(state(from), state(to));
}

}  // namespace pxcmp
