#pragma once

#include <vector>

#include "pxcmp/comparison.hpp"
#include "pxcmp/options.hpp"
#include "support/test_image.hpp"

namespace pxcmp::test {

/// The comparison as the manual words it, one sample at a time. It shares no code with the library,
/// since a shared rule would share its faults. Both images must hold the same channels.
/// `sampling` gives, for the leading channels, the pixels that share one stored sample.
[[nodiscard]] comparison reference_compare(test_image const& a, test_image const& b,
                                           compare_options const& options = {},
                                           std::vector<extent> const& sampling = {});

/// Checks every field but the device and notes: means and ratios to 1e-9, the rest exactly.
void check_equal(comparison const& found, comparison const& expected);

}  // namespace pxcmp::test
