#pragma once

#include <cstdint>

#include "cpu/span.hpp"

namespace pxcmp::cpu {

/// Sets `found` to 1 for those `candidates` that are anti-aliasing in either image. Both have a
/// byte for each pixel, 1 or 0, and `candidates` is used up.
void find_anti_aliasing(span_task const& task, span pixels, std::uint8_t* candidates,
                        std::uint8_t* found);

}  // namespace pxcmp::cpu
