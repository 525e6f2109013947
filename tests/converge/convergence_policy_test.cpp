#include "pxcmp/detail/convergence_policy.hpp"

#include <cmath>
#include <functional>
#include <vector>

#include <doctest/doctest.h>

#include "converge/sequence.hpp"

using namespace pxcmp;
using detail::convergence_policy;
using detail::sequence_kind;

namespace {

/// Runs the policy over states that are single numbers, ten to the second.
convergence_policy follow(detail::stop_rule rule, double tolerance, std::int64_t count,
                          std::function<double(std::int64_t)> const& state) {
  return test::follow(rule, tolerance, count, [&](auto n) { return test::state{state(n)}; }).policy;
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

TEST_CASE("a recording's last run must outlast its rhythm of repeated frames") {
  auto const status = [](std::vector<int> const& runs) {
    std::vector<double> states;
    for (int const length : runs)
      states.insert(states.end(), length, static_cast<double>(states.size()));
    return follow({sequence_kind::recording}, 0, states).status();
  };
  CHECK(status({4, 4, 4, 4, 4}) == outcome::ended);
  CHECK(status({4, 4, 4, 4, 5}) == outcome::converged);
  CHECK(status({4, 5, 4, 4, 3, 4, 5}) == outcome::ended);
  CHECK(status({30, 30, 30}) == outcome::ended);
  // Pauses are no rhythm.
  CHECK(status({30, 4}) == outcome::converged);
  CHECK(status({30, 1, 1, 30, 1, 1, 4}) == outcome::converged);
  CHECK(status({4, 4, 99, 4, 5}) == outcome::converged);
}

TEST_CASE(
    "a recording has settled if it ends in a standstill or a slow flicker, but not in a drift") {
  auto const status = [](std::int64_t count, auto value) {
    return follow({sequence_kind::recording}, 1, count,
                  [&](auto n) { return value(static_cast<double>(n)); })
        .status();
  };
  for (std::int64_t count = 130; count < 260; count += 7) {
    CAPTURE(count);
    CHECK(status(count, [](double n) { return std::round(26'000 * std::pow(0.9, n)) / 655; }) ==
          outcome::converged);
    for (double const period : {6, 10, 25}) {
      CHECK(status(count, [=](double n) { return 0.4 * std::sin(6.283 * n / period); }) ==
            outcome::converged);
    }
    CHECK(status(count, [](double n) { return std::max(n - 120, 0.0) / 200; }) == outcome::ended);
    CHECK(status(count / 6, [](double n) { return std::floor(n / 4) / 12; }) == outcome::ended);
  }
}

TEST_CASE("a stable span says whether the states were still going one way") {
  for (auto const kind : {sequence_kind::step_loop, sequence_kind::recording}) {
    auto const is_moving = [kind](auto value) {
      auto const end = test::follow({kind, {.states = 12}}, 1, 99,
                                    [&](auto n) { return test::state{value(n * 1.0)}; });
      CHECK(end.policy.step() == 12);
      return end.moves_one_way;
    };
    CHECK(is_moving([](double n) { return n / 100; }));
    CHECK(!is_moving([](double n) { return std::fmod(n, 2); }));
    CHECK(!is_moving([](double n) { return std::exp2(-n); }));
    CHECK(!is_moving([](double) { return 5.0; }));
  }
}

TEST_CASE("a stream that drifts and then stands still stops once its last run is the longer") {
  for (double const speed : {0.9, 0.4, 0.3, 0.13, 0.011}) {
    auto const run = static_cast<std::int64_t>(1 / speed) + 1;
    auto const last_move = 40 * run - 1;
    auto const policy = follow({sequence_kind::live_stream}, 1, 99'999, [&](auto n) {
      return speed * static_cast<double>(std::min(n, last_move));
    });
    check(policy, outcome::converged, 39 * run, 41 * run);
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
