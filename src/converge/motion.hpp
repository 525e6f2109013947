// What the gaps between some states say of where a sequence is going. No pixels are needed here.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

#include "converge/gauge.hpp"
#include "pxcmp/detail/convergence_policy.hpp"

namespace pxcmp {

/// The gaps among three states, in order.
struct bend {
  gap first;
  gap second;
  /// From the first state to the third.
  gap both;

  /// Of the angle between the two moves: 1 for drift, 0 for a random walk and -0.5 for noise.
  [[nodiscard]] double cosine() const;

  /// Whether the second move added to the first, as drift and random walks do and noise does not.
  [[nodiscard]] bool moves_on() const;

  /// These three are false unless both moves were made.
  [[nodiscard]] bool is_straight() const { return has_moves() && cosine() > 0.5; }
  [[nodiscard]] bool turns_back() const { return has_moves() && !moves_on(); }
  [[nodiscard]] bool peaks_add_up() const {
    return has_moves() && both.peak >= 0.85 * (first.peak + second.peak);
  }

  [[nodiscard]] bool has_moves() const { return first.peak > 0 && second.peak > 0; }
};

/// The end of a quiet run.
struct last_steps {
  std::array<gap, 3> steps;
  /// Across the last two steps.
  gap two_steps;
  /// Across the last `span` steps, which are at least three.
  gap far;
  std::int64_t span = 0;

  /// Whether many steps lead no further than one: a standstill, sensor noise or flicker.
  [[nodiscard]] bool are_noise() const;
};

/// The moves over consecutive stretches of steps, four to each doubling of the time since the last
/// jump. On that scale steady drift grows, a power law shrinks by a constant factor, and geometric
/// decay shrinks ever faster.
class trend {
 public:
  /// The time at which the first stretch starts.
  static constexpr std::int64_t first_time = detail::convergence_policy::first_trend_time;
  static constexpr int most_wandering_stretches = 5;

  /// The end of the stretch that starts at `time`. Lengths are even, which hides a flicker.
  [[nodiscard]] static std::int64_t time_after(std::int64_t time);

  /// Adds the stretch up to `end`, with the gaps across it and across it and the one before.
  void add(std::int64_t end, gap move, gap two_moves);

  /// Whether all moves still to come add up to about a tolerance at most.
  [[nodiscard]] bool has_died_out() const;

  /// The same for a loop with no steps left, which cannot wait for a slower decay to show.
  [[nodiscard]] bool seems_done_by(std::int64_t time) const;

  /// Whether the last moves lead in unrelated directions and shrink on the whole. That is all that
  /// shows of a slow approach once rounding keeps the peak of each move at one level.
  [[nodiscard]] bool is_fading_walk() const;

  /// Whether the states since `time` make `stretches` or more, and only go back and forth.
  [[nodiscard]] bool wanders_since(std::int64_t time, int stretches) const;

  /// How many of the last `count` bends since `time` are of some `kind`.
  [[nodiscard]] int count_bends(std::int64_t time, int count, bool (bend::*kind)() const) const;

  [[nodiscard]] std::int64_t time() const {
    return stretches_.empty() ? first_time : stretches_.back().end;
  }

 private:
  struct stretch {
    std::int64_t start;
    std::int64_t end;
    bend moves;
  };
  /// The move for each e-fold of time, and the logarithm of the time at which it was made.
  struct pace {
    gap move;
    double when;

    /// The power of time by which the moves have shrunk since `earlier`, in the slower measure.
    [[nodiscard]] double decay_since(pace const& earlier) const;
    /// What the worst pixel has still to move after `time`, if that power holds.
    [[nodiscard]] double left_after(std::int64_t time, double decay) const;
  };

  /// Of `count` stretches, with `skipped` later ones left out.
  [[nodiscard]] pace pace_of(int count, int skipped) const;
  /// The power of time by which the last moves shrank, if they did so fast and smoothly.
  [[nodiscard]] std::optional<double> fast_decay() const;
  [[nodiscard]] bool has_short_tail() const;

  /// The latest few, in order.
  std::deque<stretch> stretches_;
};

}  // namespace pxcmp
