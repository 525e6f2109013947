// Figures beyond those that decide a verdict.
#pragma once

#include <cstdint>
#include <vector>

namespace pxcmp {

/// The distances in one channel, with each stored sample counted once.
struct channel_sums {
  /// Samples beyond the tolerances, whatever blocks or looks then make of their pixels.
  std::int64_t changed = 0;
  /// Those that were compared. Back ends leave this to `frame_scan`.
  std::int64_t samples = 0;
  double peak = 0;
  long double sum = 0;
  long double squares = 0;

  void merge(channel_sums const& other) {
    changed += other.changed;
    samples += other.samples;
    peak = other.peak > peak ? other.peak : peak;
    sum += other.sum;
    squares += other.squares;
  }
};

struct frame_details {
  std::int64_t nan_a = 0;
  std::int64_t nan_b = 0;
  double max_finite_delta = 0;
  /// Measured only if `compare_options::is_relative`.
  double max_relative = 0;
  /// In the plan's order. Empty unless figures per channel or per frame were asked for.
  std::vector<channel_sums> channels;
};

}  // namespace pxcmp
