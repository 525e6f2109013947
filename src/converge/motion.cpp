#include "converge/motion.hpp"

#include <algorithm>
#include <cmath>

namespace pxcmp {
namespace {

constexpr int per_doubling = 4;
/// Two rates of decay, which show whether it is steady, take three doublings.
constexpr int kept_stretches = 3 * per_doubling;

double square(double value) { return value * value; }

}  // namespace

double bend::cosine() const {
  return (square(both.rms) - square(first.rms) - square(second.rms)) / (2 * first.rms * second.rms);
}

bool bend::moves_on() const {
  // A random walk that rounding mostly hides has a cosine of -0.3. The peaks show one pixel that
  // drifts while the others are noise.
  return has_moves() && (!(cosine() < -0.38) || peaks_add_up());
}

bool last_steps::are_noise() const {
  auto const [least, most] = std::minmax({steps[0].rms, steps[1].rms, steps[2].rms});
  // Where a swing turns round, one of three steps is three times another. Elsewhere two add up.
  double const longer = far.peak == 0 ? most : std::max(steps[1].rms, steps[2].rms);
  if (most > 2.5 * least || two_steps.rms > 1.25 * longer) return false;
  // A solver may flip part of its error at each step. Unlike a flicker, that shrinks.
  bool const shrinks = steps[2].rms < steps[1].rms && steps[1].rms < steps[0].rms;
  if (shrinks && two_steps.rms < 0.6 * least && span % 2 != 0) return false;
  double const near = span % 2 == 0 ? std::min(least, two_steps.rms) : least;
  double const largest = std::max({steps[0].peak, steps[1].peak, steps[2].peak});
  // The peak of noise varies more than its mean, and goes in whole levels.
  return far.rms <= 1.15 * near && far.peak <= 1.6 * largest;
}

std::int64_t trend::time_after(std::int64_t time) {
  double const growth = std::exp2(1.0 / per_doubling) - 1;
  return time + 2 * std::max(std::llround(static_cast<double>(time) * growth / 2), 1LL);
}

void trend::add(std::int64_t end, gap move, gap two_moves) {
  auto const before = stretches_.empty() ? gap{} : stretches_.back().moves.second;
  stretches_.push_back({time(), end, {before, move, two_moves}});
  if (stretches_.size() > kept_stretches) stretches_.pop_front();
}

bool trend::has_died_out() const {
  // A fast decay can hide a slow one, so it is followed until little could be left under it.
  constexpr double negligible_pace = 1.0 / 200;
  return (fast_decay() && pace_of(1, 0).move.peak < negligible_pace) || has_short_tail();
}

bool trend::seems_done_by(std::int64_t time) const {
  auto const decay = fast_decay();
  return decay && pace_of(1, 0).left_after(time, *decay) <= 1;
}

bool trend::is_fading_walk() const {
  if (std::ssize(stretches_) < 2 * per_doubling) return false;
  auto const ratio = [this](int count) {
    return pace_of(count, 0).move.rms / pace_of(count, count).move.rms;
  };
  return ratio(per_doubling) < 0.93 && ratio(2) < 1.05 &&
         std::all_of(stretches_.end() - 3, stretches_.end(),
                     [](stretch const& each) { return each.moves.cosine() < 0.3; });
}

int trend::count_bends(std::int64_t time, int count, bool (bend::*kind)() const) const {
  int found = 0;
  // A stretch holds the bend between the one before and itself.
  for (auto i = std::ssize(stretches_) - 1; i > 0 && count > 0 && stretches_[i - 1].start >= time;
       --i, --count) {
    found += (stretches_[i].moves.*kind)() ? 1 : 0;
  }
  return found;
}

bool trend::wanders_since(std::int64_t time, int stretches) const {
  auto const seen =
      std::ranges::count_if(stretches_, [time](auto& each) { return each.start >= time; });
  return seen >= stretches && count_bends(time, most_wandering_stretches - 1, &bend::moves_on) <=
                                  (seen >= most_wandering_stretches ? 1 : 0);
}

double trend::pace::decay_since(pace const& earlier) const {
  double const ratio = std::max(move.peak / earlier.move.peak, move.rms / earlier.move.rms);
  return -std::log(ratio) / (when - earlier.when);
}

trend::pace trend::pace_of(int count, int skipped) const {
  auto const last = stretches_.end() - skipped - 1;
  auto const first = last - (count - 1);
  double const from = std::log(static_cast<double>(first->start));
  double const to = std::log(static_cast<double>(last->end));
  gap sum;
  for (auto each = first; each <= last; ++each) {
    sum.peak += each->moves.second.peak / (to - from);
    sum.rms += each->moves.second.rms / (to - from);
  }
  return {sum, (from + to) / 2};
}

double trend::pace::left_after(std::int64_t time, double decay) const {
  return move.peak * std::exp(-decay * (std::log(static_cast<double>(time)) - when)) / decay;
}

std::optional<double> trend::fast_decay() const {
  if (stretches_.size() < 3) return std::nullopt;
  auto const before = pace_of(1, 1);
  double const decay = pace_of(1, 0).decay_since(before);
  double const earlier_decay = before.decay_since(pace_of(1, 2));
  // A decay that slackens is giving way to another, and a sudden drop is a swing that turns round.
  bool const is_smooth = decay > 1 && decay > 0.95 * earlier_decay && decay < 1.4 * earlier_decay;
  return is_smooth ? std::optional{decay} : std::nullopt;
}

/// A power law would take too long to become negligible, but its sum can be foretold.
bool trend::has_short_tail() const {
  if (stretches_.size() < kept_stretches) return false;
  auto const latest = pace_of(per_doubling, 0);
  auto const before = pace_of(per_doubling, per_doubling);
  double const decay = latest.decay_since(before);
  double const earlier_decay = before.decay_since(pace_of(per_doubling, 2 * per_doubling));
  double const last_decay = pace_of(2, 0).decay_since(pace_of(2, 2));
  double const power = std::min(decay, earlier_decay);
  // Geometric decay doubles its power with each doubling, and one that ends lets it fall.
  bool const is_steady = power > 0 && decay < 1.5 * earlier_decay + 0.1 &&
                         earlier_decay < 1.25 * decay + 0.1 && last_decay > 0.75 * decay - 0.1;
  if (!is_steady) return false;

  // The moves of a random walk partly cancel: two add up to 0.71 of their sum, and all to 0.2.
  auto const& moves = stretches_.back().moves;
  double const straightness = moves.both.rms / (moves.first.rms + moves.second.rms);
  return latest.left_after(time(), power) * std::pow(std::max(straightness, 0.7), 3) <= 1.25;
}

}  // namespace pxcmp
