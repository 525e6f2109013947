#pragma once

#include "core/backend.hpp"

namespace pxcmp {

/// A figure over whole frames, from windows of pixels, beside the tally that a `backend` gives.
///
/// It reads each channel in its own plane, at its own resolution, and keeps its own sums. It may
/// work on either device, and is used by one thread at a time.
class scorer {
 public:
  virtual ~scorer() = default;

  /// How many rows of the frame a window takes in above and below its centre.
  [[nodiscard]] virtual int reach(channel_plan const& plan) const = 0;

  /// Gets every row of a frame once and in order, equal rows included, so a job that ends at the
  /// frame's height ends the frame. As far as the frame goes, `reach` more rows can be read above
  /// and below.
  virtual void add(scan_job const& rows) = 0;
};

}  // namespace pxcmp
