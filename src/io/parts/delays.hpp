#pragma once

#include <algorithm>
#include <cstdint>

#include "core/frame_tags.hpp"

namespace pxcmp::io {

/// For formats whose files choose their own tick. A long tick is then no rounding: one frame a
/// second is written as one tick of a second.
[[nodiscard]] inline frame_delay delay_in_ticks(std::uint32_t ticks, double tick_seconds) {
  constexpr double coarsest_unit = 0.001;
  return {ticks * tick_seconds, std::min(tick_seconds, coarsest_unit)};
}

}  // namespace pxcmp::io
