#pragma once

#include <optional>

#include "changes/change_ranges.hpp"
#include "compare/engine.hpp"

namespace pxcmp {

/// Holds frames against their anchor, which is the latest that changed, or else the first.
class change_finder {
 public:
  /// `engine` must outlive the finder. Frames in device memory are read on `stream`.
  change_finder(scan_engine& engine, compare_options options, cuda_stream stream = {});

  /// The box may also hold those of the changed frames just before this one.
  [[nodiscard]] frame_change add(frame const& next);

  /// Goes on after frames that were looked at elsewhere.
  void set_anchor(frame anchor);
  [[nodiscard]] frame const& anchor() const { return *anchor_; }

 private:
  [[nodiscard]] std::optional<rect> changed_area(frame const& next);

  scan_engine& engine_;
  compare_options options_;
  cuda_stream stream_;
  std::optional<frame> anchor_;
  /// Round the changes since the last quiet frame.
  std::optional<rect> run_box_;
  /// Round all compared pixels in frames like the anchor, once one has changed.
  std::optional<rect> fullest_box_;
};

}  // namespace pxcmp
