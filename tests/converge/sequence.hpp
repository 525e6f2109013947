// Running the stopping rule over states that a formula gives.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "pxcmp/detail/convergence_policy.hpp"

namespace pxcmp::test {

/// One row of grey pixels.
using state = std::vector<double>;

/// Gives states 0, 1, 2 and so on, and is asked for them in that order.
using sequence = std::function<state(std::int64_t)>;

struct ending {
  detail::convergence_policy policy;
  state last;
  bool moves_one_way = false;
};

/// Follows at most `count` states, of which two match if no pixel differs by more than `tolerance`.
/// They come ten to the second.
[[nodiscard]] ending follow(detail::stop_rule rule, double tolerance, std::int64_t count,
                            sequence const& states);

/// The largest difference in a pixel.
[[nodiscard]] double distance_between(state const& a, state const& b);

}  // namespace pxcmp::test
