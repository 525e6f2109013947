#include "pxcmp/options.hpp"

#include <cmath>
#include <string_view>

#include <fmt/core.h>

#include "pxcmp/error.hpp"

namespace pxcmp {
namespace {

void check_amount(std::string_view name, amount given) {
  if (!std::isfinite(given.value) || given.value < 0) {
    throw usage_error{fmt::format("the {} must be a finite number, 0 or more", name)};
  }
  if (given.is_percent && given.value > 100) {
    throw usage_error{fmt::format("the {} cannot be over 100%", name)};
  }
}

}  // namespace

void compare_options::validate() const {
  check_amount("tolerance", tolerance);
  check_amount("allowance", allow);
  if (!allow.is_percent && allow.value != std::floor(allow.value)) {
    throw usage_error{"the allowance must be a whole number of pixels, or a percentage"};
  }
  auto const within = [](std::int64_t value, std::int64_t least) {
    return value >= least && value <= max_side;
  };
  for (auto const& area : ignore) {
    if (!within(area.width, 1) || !within(area.height, 1) || !within(area.x, -max_side) ||
        !within(area.y, -max_side)) {
      throw usage_error{fmt::format("the ignored area {}x{}{:+}{:+} is empty or out of range",
                                    area.width, area.height, area.x, area.y)};
    }
  }
}

}  // namespace pxcmp
