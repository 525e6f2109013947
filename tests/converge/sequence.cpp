#include "converge/sequence.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <doctest/doctest.h>

#include "converge/settling.hpp"

namespace pxcmp::test {
namespace {

constexpr pixel_format doubles{sample_type::f64};

frame frame_holding(state const& pixels) {
  auto const copy = std::make_shared<state>(pixels);
  auto held = frame_of({copy->data(), {std::ssize(pixels), 1}, doubles});
  held.pixels.owner = copy;
  return held;
}

}  // namespace

double distance_between(state const& a, state const& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

ending follow(detail::stop_rule rule, double tolerance, std::int64_t count,
              sequence const& states) {
  detail::convergence_policy policy{rule};
  auto latest = states(0);
  auto before = latest;
  auto anchor = latest;
  auto checkpoint = latest;
  scan_engine engine{{.device = {device_choice::kind::cpu}, .threads = 1}};
  gauge const measure{engine, {.tolerance = {tolerance}}, layout_of(doubles)};
  settling looks{policy, measure, [&](std::int64_t step) {
                   REQUIRE((step >= policy.step() - 1 || step == policy.anchor()));
                   return frame_holding(step == policy.step()     ? latest
                                        : step == policy.anchor() ? anchor
                                                                  : before);
                 }};
  for (std::int64_t n = 1; !policy.stopped(); ++n) {
    if (n == count) {
      policy.stop(outcome::ended);
    } else {
      before = std::exchange(latest, states(n));
      policy.observe({distance_between(latest, anchor) <= tolerance,
                      distance_between(latest, before) <= tolerance, latest == before,
                      latest == checkpoint, !std::isfinite(latest.front()),
                      0.1 * static_cast<double>(n)});
      if (policy.anchor() == n) anchor = latest;
      if (policy.checkpoint() == n) checkpoint = latest;
    }
    looks.follow();
  }
  return {
      policy, latest,
      policy.has_stable_span() && policy.status() == outcome::converged && looks.moves_one_way()};
}

}  // namespace pxcmp::test
