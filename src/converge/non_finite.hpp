#pragma once

#include "core/strip.hpp"

namespace pxcmp {

/// Whether `state` has NaN or infinity in a sample where `start` has not. Both are in host memory.
[[nodiscard]] bool has_new_non_finite(frame const& state, frame const& start);

}  // namespace pxcmp
