#pragma once

#include "core/backend.hpp"
#include "cpu/span.hpp"

namespace pxcmp::cpu {

/// Judges the row of blocks that starts at row `top`, and adds it to the counts in `result`.
void measure_blocks(span_task const& task, std::int64_t top, scan_result& result);

}  // namespace pxcmp::cpu
