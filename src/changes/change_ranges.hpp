#pragma once

#include <functional>
#include <optional>

#include "pxcmp/streams.hpp"

namespace pxcmp {

/// The smallest rectangle round both.
[[nodiscard]] rect enclosing(rect const& a, rect const& b);

/// What one frame did.
struct frame_change {
  std::optional<double> time;
  /// Round the pixels that differ from the anchor; nothing if the frame is quiet.
  std::optional<rect> box;
};

/// Gathers frames into ranges, and reports each as soon as no later frame can join it.
class change_ranges {
 public:
  /// `report` must outlive this object.
  change_ranges(state_span gap, std::function<void(change_range const&)> const& report)
      : gap_{gap}, report_{report} {}

  /// Takes frames 0, 1, 2 and so on.
  /// @throws usage_error if the gap is a time, and the frame has none.
  void add(frame_change const& change);

  /// Reports the range that is still open, if there is one.
  void close();

  [[nodiscard]] std::int64_t frames() const { return frames_; }
  [[nodiscard]] bool any_changed() const { return any_changed_; }

 private:
  [[nodiscard]] bool is_past_gap(std::int64_t quiet_frames, std::optional<double> time) const;

  state_span gap_;
  std::function<void(change_range const&)> const& report_;
  std::optional<change_range> open_;
  std::int64_t frames_ = 0;
  bool any_changed_ = false;
};

}  // namespace pxcmp
