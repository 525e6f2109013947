#include "converge/non_finite.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/channel_plan.hpp"

namespace pxcmp {
namespace {

bool is_finite_row(channel_rows const& channel, std::int64_t y, std::int64_t width) {
  return with_stored_type(channel.type, [&]<class Stored>(Stored) {
    using value_type = decltype(value_of(Stored{}));
    int non_finite = 0;
    if constexpr (std::is_floating_point_v<value_type>) {
      auto const* const row = channel.address({0, y}, 0);
      auto const check_all = [&](std::int64_t step) {
        for (std::int64_t x = 0; x < width; ++x) {
          auto const value = value_of(load<Stored>(row + x * step));
          non_finite |= std::fabs(value) <= std::numeric_limits<value_type>::max() ? 0 : 1;
        }
      };
      // A constant step vectorises.
      channel.step == sizeof(Stored) ? check_all(sizeof(Stored)) : check_all(channel.step);
    }
    return non_finite == 0;
  });
}

}  // namespace

bool has_new_non_finite(frame const& state, frame const& start) {
  auto const& layout = state.header.layout;
  if (std::none_of(layout.channels.begin(), layout.channels.end(),
                   [](auto const& channel) { return is_float(channel.type); })) {
    return false;
  }
  // Where the start has no such sample, it had no NaN there.
  auto const plan = plan_channels(layout, start.header.layout, false);
  auto const start_size = plan ? start.header.size : extent{};
  std::vector<channel_pair> channels;
  if (plan) {
    plan->bind(state.pixels, start.pixels, channels);
  } else {
    plan_channels(layout, layout, false)->bind(state.pixels, state.pixels, channels);
  }

  auto const is_new = [&](channel_pair const& channel, point place) {
    bool const in_start = place.x < start_size.width && place.y < start_size.height;
    return !std::isfinite(channel.a.sample<double>(place, 0)) &&
           (!in_start || std::isfinite(channel.b.sample<double>(place, 0)));
  };
  auto const [width, height] = state.header.size;
  for (std::int64_t y = 0; y < height; ++y) {
    for (auto const& channel : channels) {
      if (is_finite_row(channel.a, y, width)) continue;
      for (std::int64_t x = 0; x < width; ++x) {
        if (is_new(channel, {x, y})) return true;
      }
    }
  }
  return false;
}

}  // namespace pxcmp
