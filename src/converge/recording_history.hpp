#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "converge/gauge.hpp"

namespace pxcmp {

/// What is remembered of a recording's frames for judging its last run. It holds no pixels.
class recording_history {
 public:
  /// Takes the next frame, which may repeat the one before exactly.
  void add_frame(bool repeats);
  /// Takes the length of a run that has ended.
  void end_run(std::int64_t frames);
  /// Takes the present run's distance from its anchor after so many quiet frames.
  void add_distance(std::int64_t quiet, gap distance) { distances_.emplace_back(quiet, distance); }

  /// The longest of the recent runs, less any pause that is over twice the usual run.
  [[nodiscard]] std::int64_t rhythm() const;
  [[nodiscard]] std::int64_t previous_run() const { return runs_.empty() ? 0 : runs_.back(); }

  /// Whether the last frame has been repeated for far longer than any recent one was.
  [[nodiscard]] bool stands_still() const;

  /// The largest distances in the first half of a run of `quiet` frames.
  [[nodiscard]] gap early_reach(std::int64_t quiet) const;

 private:
  /// These two hold the lengths of the last few, in order.
  std::deque<std::int64_t> runs_;
  std::deque<std::int64_t> holds_;
  /// How many frames in a row have been the last one.
  std::int64_t hold_ = 1;
  std::vector<std::pair<std::int64_t, gap>> distances_;
};

}  // namespace pxcmp
