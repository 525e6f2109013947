#include "converge/settling.hpp"

#include <algorithm>
#include <bit>

namespace pxcmp {

using detail::convergence_policy;
using detail::sequence_kind;

void settling::follow() {
  notice_new_run();
  if (policy_.has_stable_span()) return mark_stable_run();
  if (policy_.stopped() && policy_.status() != outcome::limit &&
      policy_.status() != outcome::ended) {
    return;
  }
  // Any frame of a recording may prove to be among its last.
  if (policy_.wants_look() || policy_.stopped() || is_recording()) look();
}

bool settling::is_recording() const { return policy_.rule().kind == sequence_kind::recording; }

void settling::notice_new_run() {
  constexpr std::size_t kept_runs = 8;
  if (anchor_ == policy_.anchor()) return;
  if (policy_.anchor() > 0) runs_.push_back(policy_.anchor() - std::max<std::int64_t>(anchor_, 0));
  if (runs_.size() > kept_runs) runs_.pop_front();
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
  // The last stretch may be cut short, but by no more than half.
  bool const ends_stretch = step == stretch_end() || (is_last && !marks_.empty() &&
                                                      step - marks_.back() >= stretch_end() - step);
  if (ends_stretch) add_mark();

  bool const may_settle = !is_recording() || (is_last && policy_.status() == outcome::ended &&
                                              policy_.quiet_states() + 1 > rhythm());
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
  return (has_new_trend && only_wanders()) ||
         ((is_recording() || policy_.step() == noise_test_) && ends_in_noise());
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

/// The longest of the recent runs, less any pause that is over twice the usual run.
std::int64_t settling::rhythm() const {
  if (runs_.size() < 2) return 1;
  auto sorted = runs_;
  std::sort(sorted.begin(), sorted.end());
  auto const usual = sorted[(sorted.size() - 1) / 2];
  return *std::prev(std::upper_bound(sorted.begin(), sorted.end(), 2 * usual));
}

/// A stream may repeat frames, so its last step says little. Its run is cut at a power of two.
void settling::mark_stable_run() {
  auto const quiet = static_cast<std::uint64_t>(policy_.quiet_states());
  if (policy_.rule().kind == sequence_kind::step_loop || !std::has_single_bit(quiet)) return;
  state(policy_.step());
  if (states_.size() > 2) states_.erase(states_.begin());
}

bool settling::moves_one_way() {
  auto const step = policy_.step();
  if (policy_.quiet_states() < 2) return false;
  auto const middle = states_.empty() ? step - 1 : states_.begin()->first;
  bend const moves{between(anchor_, middle), between(middle, step), between(anchor_, step)};
  double const speed_before = moves.first.rms / static_cast<double>(middle - anchor_);
  double const speed = moves.second.rms / static_cast<double>(step - middle);
  return moves.moves_on() && moves.cosine() > 0.5 && speed > speed_before / 8;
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
