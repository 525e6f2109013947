// Every back end and instruction set, held to the naive reference.

#include <cmath>

#include <doctest/doctest.h>

#include "compare/dice.hpp"
#include "compare/subjects.hpp"

namespace pxcmp::test {
namespace {

/// Small whole numbers, which every sample type holds.
test_image small_numbers(extent size, pixel_format format, placement where, dice& roll) {
  test_image image{size, format, where};
  for (std::int64_t index = 0; index < size.pixels(); ++index) {
    for (int c = 0; c < format.channels; ++c) {
      image.set({index % size.width, index / size.width}, c, roll.below(5));
    }
  }
  return image;
}

TEST_CASE("a change in the first or last pixel is found at every width") {
  for (auto const format : {grey8, rgb8, pixel_format{sample_type::f32, 3}}) {
    for (int width = 1; width <= 130; ++width) {  // Past two 64-byte vectors.
      CAPTURE(format.channels);
      CAPTURE(width);
      test_image const a{{width, 3}, format};
      auto b = a;
      b.nudge({width - 1, 2}, format.channels - 1);
      check_all(a, b);
      b.nudge({0, 0}, 0);
      check_all(a, b);
    }
  }
}

TEST_CASE("a change on either side of a tile's edge is found") {
  // Groups, warps and blocks on the GPU; spans, skips and tasks on the CPU.
  extent const size{1031, 257};
  test_image const a{size, grey8};
  for (int const edge : {48, 32 * 48, 2048, 256 * 48, 512 * 48, 1 << 16, 1 << 18}) {
    CAPTURE(edge);
    auto b = a;
    for (int const index : {edge, edge - 1}) {
      b.nudge({index % size.width, index / size.width}, 0);
      check_all(a, b);
    }
  }
}

TEST_CASE("of equally bad pixels the earliest is the worst, and in it the first channel") {
  for (auto const type : {sample_type::u8, sample_type::u16, sample_type::f32}) {
    CAPTURE(type);
    test_image const a{{701, 400}, {type, 3, channel_order::bgr}};
    auto b = a;
    b.fill(8);
    for (point const place : {point{700, 399}, point{3, 380}, point{333, 17}, point{334, 17}}) {
      b.set(place, 1, 9);
      b.set(place, 2, 9);
    }
    check_all(a, b);
    auto const worst = subjects().front().compare(a, b, {}).worst;
    CHECK(worst == sample_change{0, {}, 17 * 701 + 333, 333, 17, "G", 0, 9});
  }
}

TEST_CASE("NaN equals NaN and 0 equals -0, but NaN differs from a number at every tolerance") {
  for (auto const type : float_types) {
    CAPTURE(type);
    test_image a{{40, 3}, {type, 3}};
    auto b = a;
    a.set({1, 0}, 0, NAN);
    b.set({1, 0}, 0, NAN);
    b.nudge({1, 0}, 0);
    b.set({2, 0}, 1, -0.0);
    a.set({3, 0}, 2, HUGE_VAL);
    b.set({3, 0}, 2, HUGE_VAL);
    check_all(a, b);
    CHECK(subjects().front().compare(a, b, {}).status == verdict::same);

    b.set({7, 1}, 1, NAN);
    compare_options const lenient{.tolerance = {1.7e308}};
    check_all(a, b, lenient);
    CHECK(subjects().front().compare(a, b, lenient).changed == 1);
  }
}

TEST_CASE("the largest differences in every pixel overflow no sum") {
  for (auto const& [type, most] : {std::pair{sample_type::u8, 255.0},
                                   {sample_type::u16, 65535.0},
                                   {sample_type::u32, 4294967295.0}}) {
    test_image const a{{601, 500}, {type, 2}};
    auto b = a;
    b.fill(most);
    check_all(a, b);
  }
}

TEST_CASE("images of one format match the reference, at any stride and alignment") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    dice roll{seed};
    extent const size{1 + roll.below(roll.one_in(10) ? 2500 : 90), 1 + roll.below(9)};
    pixel_format const format{roll.type(), 1 + roll.below(roll.one_in(4) ? 13 : 4), roll.order()};
    auto const where = roll.placement_for(size, format);
    auto a = small_numbers(size, format, where, roll);
    if (roll.one_in(2)) a.randomise_bits(roll.engine);
    auto b = a.moved_to(roll.one_in(4) ? roll.placement_for(size, format) : where);
    if (roll.one_in(3)) {
      b = small_numbers(size, format, where, roll);
    } else if (roll.one_in(4)) {
      b.randomise_bits(roll.engine);
    }
    while (!roll.one_in(4)) b.nudge(roll.place_in(size), roll.below(format.channels));
    check_all(a, b, roll.options_for(size));
  }
}

TEST_CASE("images of different formats and sizes match the reference") {
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    dice roll{seed};
    extent const size{1 + roll.below(90), 1 + roll.below(6)};
    auto const random_image = [&](extent own_size) {
      pixel_format const format{roll.one_in(2) ? all_types[roll.below(2)] : roll.type(),
                                1 + roll.below(4), roll.order()};
      auto image = small_numbers(own_size, format, roll.placement_for(own_size, format), roll);
      if (roll.one_in(2)) image.randomise_bits(roll.engine);
      return image;
    };
    auto const a = random_image(size);
    auto const b =
        random_image(roll.one_in(4) ? extent{1 + roll.below(90), 1 + roll.below(6)} : size);
    check_all(a, b, roll.options_for(size));
  }
}

TEST_CASE("an image too large for one upload or one thread matches the reference") {
  dice roll{1};
  extent const size{1201, 900};
  pixel_format const format{sample_type::f64, 1};
  test_image const a{size, format, {.padding = 8}};
  auto b = a;
  for (int i = 0; i < 3000; ++i)
    b.set({roll.below(1201), 450 + roll.below(450)}, 0, roll.below(99) / 7.0);
  check_all(a, b, {.tolerance = {2}, .ignore = {{600, 0, 50, 800}}});
}

}  // namespace
}  // namespace pxcmp::test
