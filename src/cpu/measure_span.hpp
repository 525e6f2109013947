#pragma once

#include "core/backend.hpp"
#include "cpu/span.hpp"

namespace pxcmp::cpu {

/// Compares a span of at most `span_pixels`, and adds it to the counts in `result`, and to its
/// channels if it has any. With those, the task must not be interleaved.
void measure_span(span_task const& task, span pixels, scan_result& result);

/// Whether `bytes` bytes of plain samples, of the task's integer work type, are all within its
/// tolerance.
[[nodiscard]] bool are_near(span_task const& task, std::byte const* a, std::byte const* b,
                            std::int64_t bytes);

}  // namespace pxcmp::cpu
