#pragma once

#include "core/backend.hpp"
#include "cpu/instruction_set.hpp"
#include "cpu/span.hpp"

namespace pxcmp::cpu {

/// Compares a span and adds it to the counts in a result.
struct span_measurer {
  void (*measure)(paired_rows const&, span, scan_result&);
  /// The longest span that it takes.
  int max_pixels;
};

[[nodiscard]] span_measurer find_span_measurer(work_type work, instruction_set set);

}  // namespace pxcmp::cpu
