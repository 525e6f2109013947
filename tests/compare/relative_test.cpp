// Relative tolerances and the figures of floats, on every back end.

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include <doctest/doctest.h>

#include "compare/dice.hpp"
#include "compare/subjects.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::test {
namespace {

/// Powers of two that bound a float type.
struct float_range {
  int fraction_bits;
  int least_normal;
  int greatest;

  explicit float_range(sample_type type)
      : fraction_bits{type == sample_type::f16   ? 10
                      : type == sample_type::f32 ? 23
                                                 : 52},
        least_normal{type == sample_type::f16   ? -14
                     : type == sample_type::f32 ? -126
                                                : -1022},
        greatest{1 - least_normal} {}

  [[nodiscard]] double least() const { return std::ldexp(1, least_normal - fraction_bits); }

  [[nodiscard]] double step_at(double value) const {
    return std::isfinite(value) && value != 0
               ? std::max(least(), std::ldexp(1, std::ilogb(value) - fraction_bits))
               : least();
  }
};

/// Often near an edge: zero, a subnormal, the end of an octave, an infinity or NaN.
double awkward_value(float_range range, bool is_finite, dice& roll) {
  double const sign = roll.one_in(2) ? -1 : 1;
  if (!is_finite && roll.one_in(20)) return roll.one_in(2) ? NAN : sign * HUGE_VAL;
  if (roll.one_in(8)) return sign * roll.below(4) * range.least();
  int const power = roll.one_in(4)
                        ? range.least_normal - 1 + roll.below(3)
                        : range.least_normal + roll.below(range.greatest - range.least_normal);
  double const value = std::ldexp(roll.one_in(2) ? 1 : 1 + roll.below(512) / 512.0, power);
  return sign * (value - roll.below(3) * range.step_at(value / 2));
}

TEST_CASE("relative tolerances match the reference, near zero, subnormals, infinity and NaN") {
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    dice roll{seed};
    extent const size{1 + roll.below(roll.one_in(20) ? 1500 : 70), 1 + roll.below(6)};
    pixel_format const format{float_types[roll.below(3)], 1 + roll.below(roll.one_in(4) ? 7 : 4)};
    auto other = format;
    if (roll.one_in(4)) other.sample = float_types[roll.below(3)];
    float_range const range{std::min(format.sample, other.sample)};
    auto const where = roll.placement_for(size, format);
    test_image a{size, format, where};
    test_image b{size, other, where};
    bool const is_finite = roll.one_in(2);
    int const rarity = roll.one_in(2) ? 1 : 1 + roll.below(400);
    for (std::int64_t index = 0; index < size.pixels(); ++index) {
      point const place{index % size.width, index / size.width};
      for (int c = 0; c < format.channels; ++c) {
        double value = awkward_value(range, is_finite, roll);
        a.set(place, c, value);
        if (roll.one_in(rarity)) {
          value = roll.one_in(30) ? awkward_value(range, is_finite, roll)
                                  : value + (roll.below(13) - 6) * range.step_at(value) / 2;
        }
        b.set(place, c, value);
      }
    }
    auto options = roll.options_for(size);
    options.tolerance = {roll.one_in(3) ? roll.below(3) * range.least() : 0};
    options.ulps = roll.below(4);
    options.rtol = options.ulps == 0 || roll.one_in(3)
                       ? std::ldexp(1 + roll.below(3), -range.fraction_bits)
                       : 0;
    check_all(a, b, options);
  }
}

TEST_CASE("steps are counted across octaves and zero, but never to infinity") {
  constexpr double least = std::numeric_limits<float>::denorm_min();
  for (auto const& [one, other, steps] : {std::tuple{1 - 0x1p-24, 1 + 0x1p-23, 2},
                                          {-least, 2 * least, 3},
                                          {-0.0, 2 * least, 2},
                                          {1.0, 2.0, 1 << 23}}) {
    // A double reference is held to the steps of the float.
    for (auto const reference : {sample_type::f32, sample_type::f64}) {
      test_image a{{30, 2}, {reference, 1}};
      test_image b{{30, 2}, {sample_type::f32, 1}};
      a.set({3, 0}, 0, one);
      b.set({3, 0}, 0, other);
      for (auto const& each : subjects()) {
        CHECK(each.compare(a, b, {.ulps = steps}).status == verdict::within);
        CHECK(each.compare(a, b, {.ulps = steps - 1}).changed == 1);
      }
    }
  }
  test_image a{{30, 2}, {sample_type::f32, 1}};
  auto b = a;
  a.fill(std::numeric_limits<float>::max());
  b.fill(HUGE_VAL);
  compare_options const lenient{.rtol = 1e300, .ulps = std::numeric_limits<std::int64_t>::max()};
  for (auto const& each : subjects()) {
    CHECK(each.compare(a, b, lenient).changed == 60);
    CHECK(each.compare(b, a, lenient).changed == 60);
  }
}

TEST_CASE("NaNs are counted in equal images too, but not where they are ignored") {
  for (auto const type : float_types) {
    CAPTURE(type);
    dice roll{1};
    extent const size{700, 110};  // More than the CPU skips at once.
    test_image a{size, {type, 4}};
    for (int i = 0; i < 40; ++i) a.set(roll.place_in(size), i % 4, i % 5 == 0 ? HUGE_VAL : NAN);
    auto b = a;
    check_all(a, b);
    check_all(a, b, {.ignore_alpha = true});
    check_all(a, b, {.ignore = {{5, 5, 333, 90}}});
    CHECK(subjects().front().compare(a, b, {}).nan_b == 32);

    // These rules scan more than once, or only some rows.
    for (int changes = 0; changes < 2; ++changes) {
      for (auto const& options : {compare_options{.block = 8}, {.perceptual = 0.1}}) {
        for (auto const& each : subjects()) {
          auto const found = each.compare(a, b, options);
          CHECK(found.nan_a == 32);
          CHECK(found.nan_b == 32);
          CHECK(found.max_finite_delta == 0.5 * changes / (options.block * options.block));
        }
      }
      b.set({9, 50}, 1, 0.5);
    }
  }
}

TEST_CASE("a relative tolerance holds beside anti-aliasing, and in channels that have no look") {
  test_image a{{40, 9}, {sample_type::f32, 5}};
  a.fill(100);
  auto b = a;
  b.set({4, 4}, 4, 101);
  b.set({20, 4}, 0, 101);
  b.set({20, 4}, 4, 110);
  for (auto const& each : subjects()) {
    auto const found = each.compare(a, b, {.forgive_anti_aliasing = true, .rtol = 0.05});
    CHECK(found.changed == 1);
    CHECK(found.first.value().b == 110);
    CHECK(found.max_relative == 0.1);
  }
}

TEST_CASE("integers have no ULPs") {
  test_image const a{{4, 4}, grey8};
  for (auto const& each : subjects()) CHECK_THROWS_AS(each.compare(a, a, {.ulps = 1}), usage_error);
}

}  // namespace
}  // namespace pxcmp::test
