#pragma once

#include "core/backend.hpp"
#include "cpu/span.hpp"

namespace pxcmp::cpu {

/// Compares a span of at most `span_pixels`, and adds it to the counts in `result`.
void measure_span(span_task const& task, span pixels, scan_result& result);

}  // namespace pxcmp::cpu
