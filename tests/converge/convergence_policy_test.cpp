#include "pxcmp/detail/convergence_policy.hpp"

#include <cmath>
#include <functional>
#include <vector>

#include <doctest/doctest.h>

using namespace pxcmp;
using detail::convergence_policy;
using detail::sequence_kind;

namespace {

/// Runs the policy over states that are single numbers, ten to the second.
convergence_policy follow(detail::stop_rule rule, double tolerance, std::int64_t count,
                          std::function<double(std::int64_t)> const& state) {
  convergence_policy policy{rule};
  for (std::int64_t n = 1; n < count && !policy.stopped(); ++n) {
    double const value = state(n);
    policy.observe({std::abs(value - state(policy.anchor())) <= tolerance,
                    std::abs(value - state(n - 1)) <= tolerance, value == state(n - 1),
                    value == state(policy.checkpoint()), !std::isfinite(value),
                    0.1 * static_cast<double>(n)});
  }
  if (!policy.stopped()) policy.run_out();
  return policy;
}

convergence_policy follow(detail::stop_rule rule, double tolerance, std::vector<double> states) {
  return follow(rule, tolerance, std::ssize(states), [&](auto n) { return states[n]; });
}

void check(convergence_policy const& policy, outcome status, std::int64_t anchor,
           std::int64_t step) {
  CHECK(policy.status() == status);
  CHECK(policy.anchor() == anchor);
  CHECK(policy.step() == step);
}

}  // namespace

TEST_CASE("a step that changes nothing converges at once, but a repeated frame does not") {
  std::vector<double> const states{0, 5, 9, 9, 9, 9, 9};
  check(follow({}, 0, states), outcome::converged, 2, 3);
  check(follow({sequence_kind::live_stream}, 0, states), outcome::converged, 2, 5);
}

TEST_CASE("a recording is judged by its last run") {
  check(follow({sequence_kind::recording}, 0, {1, 1, 1, 1, 2, 2, 2}), outcome::ended, 4, 6);
  check(follow({sequence_kind::recording}, 0, {1, 1, 1, 1, 2, 2, 2, 2, 2}), outcome::converged, 4,
        8);
}

TEST_CASE("a stable span ends any sequence as soon as it is reached") {
  std::vector<double> const states{0, 1, 1, 1, 1, 1, 1, 2};
  for (auto const kind :
       {sequence_kind::step_loop, sequence_kind::live_stream, sequence_kind::recording}) {
    check(follow({kind, {.states = 4}}, 0, states), outcome::converged, 1, 5);
    check(follow({kind, {.seconds = 0.2}}, 0, states), outcome::converged, 1, 3);
  }
}

TEST_CASE("steady drift below the tolerance never converges") {
  auto const drift = [](auto n) { return 0.125 * static_cast<double>(n); };
  check(follow({sequence_kind::recording}, 1, 1000, drift), outcome::ended, 999, 999);
  CHECK(follow({sequence_kind::recording}, 1, 998, drift).status() == outcome::ended);
}

TEST_CASE("a slow solver stops within two tolerances of its answer") {
  for (double const steps_per_e_fold : {10, 100, 3000}) {
    auto const error = [&](auto n) {
      return 5000 * exp(static_cast<double>(-n) / steps_per_e_fold);
    };
    auto const policy = follow({}, 1, 1'000'000, error);
    CHECK(policy.status() == outcome::converged);
    CHECK(error(policy.step()) < 2);
  }
}

TEST_CASE("a cycle of any period is found, after any lead-in") {
  for (std::int64_t period = 2; period <= 70; ++period) {
    for (std::int64_t const lead_in : {0, 1, 5, 200}) {
      auto const policy = follow({}, 0, 1000, [&](auto n) {
        return static_cast<double>(n < lead_in ? -1 - n : n % period);
      });
      CHECK(policy.status() == outcome::cycle);
      CHECK(policy.period() == period);
    }
  }
}

TEST_CASE("an oscillation within the tolerance converges") {
  check(follow({}, 1, 100, [](auto n) { return n % 2; }), outcome::converged, 0, 8);
  // The anchor moves onto the cycle only after the checkpoint has.
  check(follow({}, 1, 100,
               [](auto n) {
                 return n == 0 ? -0.75 : n == 1 ? -0.5 : n % 2 == 0 ? 0.0 : 1.0;
               }),
        outcome::converged, 3, 11);
}

TEST_CASE("only step loops end on a cycle") {
  CHECK(follow({sequence_kind::live_stream}, 0, 50, [](auto n) { return n % 2; }).status() ==
        outcome::ended);
}

TEST_CASE("divergence outranks the limit, and convergence on the last step counts") {
  check(follow({.max_steps = 2}, 0, {0, 1, INFINITY, 3}), outcome::diverged, 2, 2);
  check(follow({.max_steps = 2}, 0, {0, 1, 1, 3}), outcome::converged, 1, 2);
  check(follow({.max_steps = 2}, 0, {0, 1, 2, 3}), outcome::limit, 2, 2);
}
