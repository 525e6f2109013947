#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pxcmp/comparison.hpp"
#include "pxcmp/options.hpp"
#include "support/test_image.hpp"

namespace pxcmp::test {

/// One way to compare: an instruction set and thread count, or a GPU and where the pixels lie.
struct subject {
  std::string name;
  std::function<comparison(test_image const&, test_image const&, compare_options const&)> compare;
};

/// Every way that the device under test offers.
[[nodiscard]] std::vector<subject> const& subjects();

/// Holds every subject to the reference, for full statistics and for the first change.
void check_all(test_image const& a, test_image const& b, compare_options options = {});

}  // namespace pxcmp::test
