// The default rule, on loops whose limit is known. Every tolerance is 1, and every limit 0.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <random>

#include <doctest/doctest.h>

#include "converge/sequence.hpp"

using namespace pxcmp;
using detail::sequence_kind;
using test::sequence;
using test::state;

namespace {

constexpr int side = 24;
constexpr int pixels = side * side;
constexpr std::array all_kinds{sequence_kind::step_loop, sequence_kind::live_stream,
                               sequence_kind::recording};

/// Set PXCMP_SEEDS to try more, after a change to the rule.
int seed_count() {
  char const* const asked = std::getenv("PXCMP_SEEDS");
  return asked != nullptr ? std::stoi(asked) : 6;
}

struct dice {
  std::mt19937 engine;

  /// As likely in one decade as in another.
  double between(double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution{}(engine));
  }
  bool one_in(unsigned count) { return engine() % count == 0; }
  double normal() { return std::normal_distribution{}(engine); }
};

template <class Pixel>
state each_pixel(Pixel pixel, int count = pixels) {
  state made(count);
  for (int i = 0; i < count; ++i) made[i] = pixel(i);
  return made;
}

/// A few pixels that move together, perhaps after a jump.
template <class Error>
sequence scaled(dice& random, Error error) {
  int const jump = random.one_in(3) ? 3 : 0;
  return [=](std::int64_t n) {
    double const now = error(static_cast<double>(n)) + (n < jump ? 500 : 0);
    return state{now, -now / 2, now / 7, 0};
  };
}

sequence geometric(dice& random) {
  return scaled(random, [size = random.between(5, 1e5), life = random.between(0.5, 2000)](
                            double n) { return size * std::exp(-n / life); });
}

sequence power_law(dice& random) {
  double const power = random.between(0.35, 3);
  double const delay = random.between(1, 30);
  double const size = std::max(5.0, std::pow(random.between(20, 1000), power));
  return scaled(random, [=](double n) { return size * std::pow(1 + n / delay, -power); });
}

sequence two_rates(dice& random) {
  double const fast_life = random.between(0.5, 20);
  double const slow_life = fast_life * random.between(5, 1000);
  double const fast = random.between(10, 1e4);
  double const slow = random.between(4, 100) * (random.one_in(2) ? 1 : -1);
  return scaled(random, [=](double n) {
    return fast * std::exp(-n / fast_life) + slow * std::exp(-n / slow_life);
  });
}

sequence damped_swing(dice& random) {
  double const size = random.between(8, 1000);
  double const turn = random.between(0.003, 1);
  double const life = random.between(1, 30) / turn;
  double const phase = random.between(0.01, 2 * std::numbers::pi);
  return scaled(random,
                [=](double n) { return size * std::exp(-n / life) * std::cos(turn * n + phase); });
}

/// From a hump with grain on it. The finest grain changes sign at each step.
sequence jacobi(dice& random) {
  double const hump = random.between(5, 2000);
  double const grain = random.between(0.01, 100);
  auto const is_border = [](int i) { return i % side == 0 || i < side; };
  auto error = each_pixel([&](int i) {
    int const row = i / side;
    double const arch =
        std::sin(std::numbers::pi * (i % side) / side) * std::sin(std::numbers::pi * row / side);
    return is_border(i) ? 0 : hump * arch + grain * random.normal();
  });
  return [=](std::int64_t n) mutable {
    if (n == 0) return error;
    return error = each_pixel([&](int i) {
             return is_border(i) ? 0
                                 : (error[i - 1] + error[(i + 1) % pixels] + error[i - side] +
                                    error[(i + side) % pixels]) /
                                       4;
           });
  };
}

/// A renderer's running mean. Most of a firefly's light comes in rare samples.
sequence running_mean(dice& random) {
  double const spread = random.between(2, 8);
  auto const rarity = random.one_in(3) ? 0 : static_cast<unsigned>(random.between(10, 1000));
  return [=, sum = state(pixels)](std::int64_t n) mutable {
    for (auto& each : sum) {
      // Its mean is 0, and its variance is about 1 without fireflies and 2 with them.
      double sample = (static_cast<double>(random.engine()) / 0x1p32 - 0.5) * 3.46;
      if (rarity > 0) sample += ((random.one_in(rarity) ? rarity : 0) - 1.0) / std::sqrt(rarity);
      each += spread * sample;
    }
    return each_pixel([&](int i) { return sum[i] / static_cast<double>(n + 1); });
  };
}

/// The same as an 8-bit file holds it, with a tolerance of a few levels.
sequence rounded_mean(dice& random) {
  double const levels = std::round(random.between(2, 6));
  auto const truth = each_pixel([&](int) { return random.between(1, 2); });
  return [=, exact = running_mean(random)](std::int64_t n) {
    auto const error = exact(n);
    return each_pixel([&](int i) {
      return (std::round(error[i] * levels + truth[i]) - std::round(truth[i])) / levels;
    });
  };
}

double error_of(state const& now) { return test::distance_between(now, state(now.size())); }

/// The steps after which it stays within the tolerance, as far as `horizon`.
std::int64_t steps_to_reach(sequence const& states, std::int64_t horizon) {
  std::int64_t reached = 0;
  for (std::int64_t n = 0; n < horizon; ++n) {
    if (error_of(states(n)) > 1) reached = n + 1;
  }
  return reached;
}

void check_kind(sequence (*make)(dice&)) {
  std::vector<double> costs;
  double worst = 0;
  for (int seed = 0; seed < seed_count(); ++seed) {
    CAPTURE(seed);
    dice random{std::mt19937(seed)};
    auto const states = make(random);
    for (auto const kind : {sequence_kind::step_loop, sequence_kind::live_stream}) {
      CAPTURE(kind);
      auto const [policy, last, _] = test::follow({kind}, 1, 1'000'000, sequence{states});
      REQUIRE(policy.status() == outcome::converged);
      CHECK(error_of(last) <= 3);
      worst = std::max(worst, error_of(last));
      auto const needed = steps_to_reach(sequence{states}, policy.step() + 1);
      CHECK(policy.step() <= 20 * needed);
      costs.push_back(static_cast<double>(policy.step()) / static_cast<double>(needed));

      // A recording may end anywhere.
      auto const length =
          static_cast<std::int64_t>(random.between(8, static_cast<double>(8 + policy.step())));
      auto const cut = test::follow({sequence_kind::recording}, 1, length, sequence{states});
      CAPTURE(length);
      CHECK((cut.policy.status() == outcome::ended || error_of(cut.last) <= 3));
    }
  }
  std::sort(costs.begin(), costs.end());
  MESSAGE("worst error ", worst, "; steps over those needed: median ", costs[costs.size() / 2],
          ", most ", costs.back());
}

/// Moves for 50 steps, and then has only `rest(n, pixel)`.
template <class Rest>
sequence after_movement(Rest rest) {
  return [=](std::int64_t n) mutable {
    return each_pixel(
        [&](int i) { return 9 * std::min(static_cast<double>(n), 50.0) + rest(n, i); }, 2000);
  };
}

}  // namespace

TEST_CASE("geometric decay stops near its limit") { check_kind(geometric); }
TEST_CASE("a power law stops near its limit") { check_kind(power_law); }
TEST_CASE("a slow decay is not hidden by a fast one") { check_kind(two_rates); }
TEST_CASE("a damped swing does not stop where it turns") { check_kind(damped_swing); }
TEST_CASE("Jacobi's method stops near its solution") { check_kind(jacobi); }
TEST_CASE("a running mean stops near its limit, with fireflies or none") {
  check_kind(running_mean);
}
TEST_CASE("rounding does not make a running mean look like noise") { check_kind(rounded_mean); }

TEST_CASE("steady drift never converges, however slow, and under noise or flicker") {
  for (int seed = 0; seed < seed_count(); ++seed) {
    CAPTURE(seed);
    dice random{std::mt19937(seed)};
    double const speed = random.between(1e-7, 0.9);
    auto const plain = scaled(random, [=](double n) { return speed * n; });
    sequence const noisy = [&](std::int64_t n) {
      return each_pixel([&](int) { return speed * (static_cast<double>(n) + random.normal()); });
    };
    sequence const in_one_pixel = [&](std::int64_t n) {
      return each_pixel(
          [&](int i) { return speed * (i == 0 ? static_cast<double>(n) : random.normal() / 8); });
    };
    for (auto const kind : all_kinds) {
      CAPTURE(kind);
      for (auto const& states : {plain, noisy, in_one_pixel}) {
        CHECK(test::follow({kind}, 1, 1000, states).policy.status() == outcome::ended);
      }
    }
    auto const flickering =
        scaled(random, [=](double n) { return speed * n + std::fmod(n, 2) / 2; });
    CHECK(test::follow({}, 1, 1000, flickering).policy.status() == outcome::ended);
  }
}

TEST_CASE("standstill, sensor noise and flicker stop after the fewest quiet states") {
  for (int seed = 0; seed < seed_count(); ++seed) {
    CAPTURE(seed);
    dice random{std::mt19937(seed)};
    double const size = random.between(0.001, 0.1);
    for (auto const &states : {
             after_movement([&](auto, int) { return size * random.normal(); }),
             after_movement([&](auto, int) { return std::round(random.normal()) / 16; }),
             after_movement([&](auto n, int) { return size * static_cast<double>(n % 2); }),
             after_movement([&](auto n, int i) { return size * static_cast<double>((n + i) % 3); }),
         }) {
      CHECK(test::follow({}, 1, 999, states).policy.step() == 58);
      CHECK(test::follow({sequence_kind::live_stream}, 1, 999, states).policy.step() == 53);
      CHECK(test::follow({sequence_kind::recording}, 1, 54 + 7 * (seed % 9), states)
                .policy.status() == outcome::converged);
    }
  }
}

TEST_CASE("noise that is slow, or the same in every pixel, converges too") {
  for (int seed = 0; seed < seed_count(); ++seed) {
    CAPTURE(seed);
    dice random{std::mt19937(seed)};
    double const period = random.between(4, 30);
    state lagging(2000);
    for (auto const &states : {
             after_movement(
                 [&](auto, int i) { return lagging[i] = 0.7 * lagging[i] + random.normal() / 20; }),
             after_movement([&](auto n, int) { return std::sin(6.28 * n / period) / 3; }),
             sequence{[&](auto) { return state{random.normal() / 20}; }},
         }) {
      auto const policy = test::follow({sequence_kind::live_stream}, 1, 5000, states).policy;
      CHECK(policy.status() == outcome::converged);
    }
  }
}
