// The closer looks that only floats and relative tolerances need.
#pragma once

#include <optional>

#include "core/backend.hpp"
#include "cpu/span.hpp"

namespace pxcmp::cpu {

/// Adds a span's NaNs and its largest finite distance.
void survey_non_finite(span_task const& task, span pixels, float_figures& figures);

/// Adds a span's largest relative distance, and sets each pixel's flag to whether it is beyond the
/// rule's tolerances. Returns whether any is.
[[nodiscard]] bool flag_relative_changes(span_task const& task, span pixels, std::uint8_t* flags,
                                         float_figures& figures);

/// How many NaNs `a` holds, if its `bytes` bytes of `type` equal those of `b`.
[[nodiscard]] std::optional<std::int64_t> nans_if_equal(instruction_set set, sample_type type,
                                                        std::byte const* a, std::byte const* b,
                                                        std::int64_t bytes);

}  // namespace pxcmp::cpu
