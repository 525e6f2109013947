#include "changes/change_ranges.hpp"

#include <algorithm>
#include <utility>

namespace pxcmp {

rect enclosing(rect const& a, rect const& b) {
  auto const x = std::min(a.x, b.x);
  auto const y = std::min(a.y, b.y);
  return {x, y, std::max(a.x + a.width, b.x + b.width) - x,
          std::max(a.y + a.height, b.y + b.height) - y};
}

void change_ranges::add(frame_change const& change) {
  if (gap_.seconds > 0 && !change.time) {
    throw usage_error{"these frames have no timestamps; give --gap a number of frames"};
  }
  auto const number = frames_++;
  if (open_ && is_past_gap(number - open_->last_frame - (change.box ? 1 : 0), change.time)) close();
  if (!change.box) return;
  any_changed_ = true;
  if (!open_) open_ = {.first_frame = number, .start = change.time, .box = *change.box};
  open_->last_frame = number;
  open_->end = change.time;
  open_->box = enclosing(open_->box, *change.box);
}

void change_ranges::close() {
  if (auto const range = std::exchange(open_, std::nullopt)) report_(*range);
}

bool change_ranges::is_past_gap(std::int64_t quiet_frames, std::optional<double> time) const {
  // Timestamps are fractions rounded to doubles: 0.4 - 0.1 must count as 0.3.
  constexpr double time_slack = 1e-7;
  if (quiet_frames <= gap_.states) return false;
  return gap_.seconds == 0 || *time - *open_->end > gap_.seconds + time_slack;
}

}  // namespace pxcmp
