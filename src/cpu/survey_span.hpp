// The closer looks that only floats and relative tolerances need.
#pragma once

#include <optional>

#include "core/backend.hpp"
#include "cpu/span.hpp"

namespace pxcmp::cpu {

/// Adds a span's NaNs and its largest finite distance.
void survey_non_finite(span_task const& task, span pixels, float_figures& figures);

/// The widened samples of some pixels: of one channel, or of all channels in turn.
struct sample_run {
  double const* a = nullptr;
  double const* b = nullptr;
  int pixels = 0;
  int first_channel = 0;
  int channels = 1;
  /// Every a - b is known to be finite.
  bool is_finite = false;
};

/// Adds the run's largest relative distance, and raises the flag of each pixel that is beyond the
/// rule's tolerances. Returns whether any is.
[[nodiscard]] bool flag_relative_changes(span_task const& task, sample_run const& run,
                                         std::uint8_t* flags, float_figures& figures);

/// How many NaNs `a` holds, if its `bytes` bytes of `type` equal those of `b`.
[[nodiscard]] std::optional<std::int64_t> nans_if_equal(instruction_set set, sample_type type,
                                                        std::byte const* a, std::byte const* b,
                                                        std::int64_t bytes);

}  // namespace pxcmp::cpu
