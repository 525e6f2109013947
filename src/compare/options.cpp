#include "pxcmp/options.hpp"

#include <cmath>
#include <string_view>

#include <fmt/core.h>

#include "pxcmp/option_text.hpp"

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
  if (block < 1 || block > max_block) {
    throw usage_error{fmt::format("a block's side must be 1 to {}", max_block)};
  }
  if (block > 1 && (perceptual || forgive_anti_aliasing)) {
    throw usage_error{
        "block averages cannot be combined with perceptual tolerance or anti-aliasing"};
  }
  if (perceptual && !(*perceptual >= 0 && *perceptual <= 1)) {
    throw usage_error{"the perceptual tolerance must be from 0 to 1, which is black against white"};
  }
  if (perceptual && tolerance.value != 0) {
    throw usage_error{"a perceptual tolerance replaces the tolerance; give only one"};
  }
  auto const within = [](std::int64_t value, std::int64_t least) {
    return value >= least && value <= max_side;
  };
  for (auto const& area : ignore) {
    if (!within(area.width, 1) || !within(area.height, 1) || !within(area.x, -max_side) ||
        !within(area.y, -max_side)) {
      throw usage_error{"the ignored area " + area_text(area) + " is empty or out of range"};
    }
  }
}

}  // namespace pxcmp
