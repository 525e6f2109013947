// Block averages, perceptual tolerance and anti-aliasing, each against a plain version in doubles.

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

#include <doctest/doctest.h>

#include "compare/pair_scan.hpp"
#include "compare/subjects.hpp"
#include "core/oklab.hpp"
#include "pxcmp/pixel_mask.hpp"
#include "support/reference.hpp"
#include "support/test_device.hpp"

namespace pxcmp::test {
namespace {

/// One 255th of full range.
double unit_of(pixel_format format) {
  return format.sample == sample_type::u16   ? 257
         : format.sample == sample_type::f32 ? 1 / 255.0
                                             : 1;
}

/// Flat patches with soft edges and some noise, in which every rule has something to decide.
test_image patches(extent size, pixel_format format, unsigned seed, int shift) {
  std::mt19937 random{seed};
  double const unit = unit_of(format);
  test_image image{size, format, {.padding = static_cast<int>(seed % 2)}};
  for (std::int64_t index = 0; index < size.pixels(); ++index) {
    auto const [x, y] = divide(index, size.width);
    auto const phase = (x + y / 3 + shift) % 12;
    int const level = phase < 5 ? 20 : phase % 6 == 5 ? 90 + 40 * shift : 240;
    bool const noisy = random() % 30 == 0;
    for (int c = 0; c < format.channels; ++c) {
      image.set({x, y}, c, unit * (noisy ? static_cast<int>(random() % 256) : level + 3 * c));
    }
  }
  return image;
}

/// Feeds the rows in strips of random height, and returns the result with each pixel's mark.
std::pair<comparison, std::vector<std::uint8_t>> compare_in_strips(test_image const& a,
                                                                   test_image const& b,
                                                                   compare_options const& options) {
  static scan_engine engine{{test_device()}};
  std::mt19937 random{1};
  auto const one = frame_of(a.view());
  auto const other = frame_of(b.view());
  std::vector<std::uint8_t> marks;
  pair_scan scan{engine, options};
  scan.watch([&](compared_rows const& rows) {
    auto const count = rows.job.a.rows * rows.job.size.width;
    marks.resize(marks.size() + count);
    if (rows.marks != nullptr) std::copy_n(rows.marks, count, marks.end() - count);
  });
  scan.begin_frame(one.header, other.header);
  for (std::int64_t top = 0, rows = 0; top < a.size().height; top += rows) {
    rows = std::min<std::int64_t>(1 + static_cast<int>(random() % 5), a.size().height - top);
    // Copies, so that reading beyond a strip cannot find the right rows by luck.
    std::array<byte_buffer, 2> storage;
    auto const cut = [&](frame const& whole, byte_buffer& room) {
      auto const& layout = whole.header.layout;
      room.reset(packed_bytes(layout, a.size().width, top, rows));
      auto part = packed_strip(layout, a.size().width, top, rows, room.data());
      copy_rows(rows_of(whole.pixels, layout, top, rows), part, layout, a.size().width);
      return part;
    };
    scan.add_rows(cut(one, storage[0]), cut(other, storage[1]));
  }
  scan.end_frame();
  return {scan.finish(1, 1), marks};
}

/// Every subject, and any cutting into strips, must find exactly the `expected` pixels changed.
void check_changes(test_image const& a, test_image const& b, compare_options const& options,
                   std::vector<std::uint8_t> const& expected) {
  auto const [in_strips, marks] = compare_in_strips(a, b, options);
  REQUIRE(marks == expected);
  REQUIRE(in_strips.changed == std::count(expected.begin(), expected.end(), 1));
  auto const first = std::find(expected.begin(), expected.end(), 1) - expected.begin();
  REQUIRE((in_strips.first ? in_strips.first->index : std::ssize(expected)) == first);
  auto first_only = options;
  first_only.goal = compare_goal::first_change;
  for (auto const& each : subjects()) {
    INFO(doctest::String{each.name.c_str()});
    check_equal(each.compare(a, b, options), in_strips);
    auto const found = each.compare(a, b, first_only);
    REQUIRE(found.status == in_strips.status);
    REQUIRE(found.first == in_strips.first);
  }
}

template <class Changed>
std::vector<std::uint8_t> flags_of(extent size, Changed changed) {
  std::vector<std::uint8_t> flags(size.pixels());
  for (std::int64_t i = 0; i < size.pixels(); ++i)
    flags[i] = changed(divide(i, size.width)) ? 1 : 0;
  return flags;
}

constexpr std::array formats{grey8, rgb8, rgba8, pixel_format{sample_type::u16, 2},
                             pixel_format{sample_type::f32, 3}};

TEST_CASE("a block changes when the average of its signed differences is over the tolerance") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::mt19937 random{seed};
    auto const below = [&](int limit) { return static_cast<int>(random() % limit); };
    extent const size{1 + below(seed % 10 == 0 ? 2300 : 60), 1 + below(20)};
    auto const format = formats[seed % formats.size()];
    auto const a = patches(size, format, seed, 0);
    auto const b = patches(size, format, seed + 1, 0);
    auto const mask = std::make_shared<pixel_mask>(size);
    for (auto left = seed % 3 * size.pixels() / 4; left > 0; --left)
      mask->add(divide(below(static_cast<int>(size.pixels())), size.width));
    int const side = 2 + below(9);
    double const tolerance = format.sample == sample_type::f32   ? 0.0171
                             : format.sample == sample_type::u16 ? 1028
                                                                 : 4;

    auto const expected = flags_of(size, [&](point place) {
      for (int c = 0; c < format.channels && !mask->contains(place); ++c) {
        double sum = 0;
        int count = 0;
        for (int i = 0; i < side * side; ++i) {
          point const each{place.x / side * side + i % side, place.y / side * side + i / side};
          if (each.x >= size.width || each.y >= size.height || mask->contains(each)) continue;
          sum += a.get(each, c) - b.get(each, c);
          ++count;
        }
        if (std::abs(sum) > tolerance * count) return true;
      }
      return false;
    });
    check_changes(a, b,
                  {.tolerance = {tolerance}, .mask = seed % 3 == 0 ? nullptr : mask, .block = side},
                  expected);
  }
}

TEST_CASE("blocks report averages, noise that cancels is not called same, and NaN hides nothing") {
  test_image a{{4, 2}, {sample_type::f32, 1}};
  auto b = a;
  b.set({0, 0}, 0, 1);
  b.set({1, 1}, 0, -1);
  for (auto const& each : subjects()) {
    auto const cancelled = each.compare(a, b, {.block = 2});
    CHECK(cancelled.status == verdict::within);
    CHECK(cancelled.mae == 0.25);

    auto moved = b;
    moved.set({3, 1}, 0, 2);
    CHECK(each.compare(a, moved, {.block = 2}).worst == sample_change{0, {}, 2, 2, 0, "Y", 0, 0.5});
    auto with_nan = a;
    with_nan.set({2, 0}, 0, NAN);
    CHECK(each.compare(with_nan, a, {.tolerance = {9}, .block = 2}).changed == 4);
    moved.set({2, 0}, 0, NAN);
    CHECK(each.compare(with_nan, moved, {.block = 2}).max_delta == 0.5);
  }
}

using triple = std::array<double, 3>;

triple exact_oklab(triple rgb) {
  for (auto& v : rgb) v = v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4);
  auto const [r, g, b] = rgb;
  double const l = std::cbrt(0.4122214708 * r + 0.5363325363 * g + 0.0514459929 * b);
  double const m = std::cbrt(0.2119034982 * r + 0.6806995451 * g + 0.1073969566 * b);
  double const s = std::cbrt(0.0883024619 * r + 0.2817188376 * g + 0.6299787005 * b);
  double const scaled = 1.206 / 1.03 * (0.2104542553 * l + 0.7936177850 * m - 0.0040720468 * s);
  return {(scaled - 0.206 + std::sqrt(std::pow(scaled - 0.206, 2) + 0.12 * scaled)) / 2,
          1.9779984951 * l - 2.4285922050 * m + 0.4505937099 * s,
          0.0259040371 * l + 0.7827717662 * m - 0.8086757660 * s};
}

triple seen(test_image const& image, point place, double background) {
  auto const [type, channels, order] = image.format();
  double const range = type == sample_type::u8 ? 255 : type == sample_type::u16 ? 65535 : 1;
  double const alpha = channels % 2 == 0 ? image.get(place, channels - 1) / range : 1;
  triple rgb{};
  for (int c = 0; c < 3; ++c)
    rgb[c] = image.get(place, channels < 3 ? 0 : c) / range * alpha + background * (1 - alpha);
  return rgb;
}

double exact_hyab(triple one, triple other) {
  auto const p = exact_oklab(one);
  auto const q = exact_oklab(other);
  return std::abs(p[0] - q[0]) + std::hypot(p[1] - q[1], p[2] - q[2]);
}

TEST_CASE("the perceptual distance is within 0.0001 of the exact one, and black to white is 1") {
  CHECK(hyab({0, 0, 0}, {1, 1, 1}) == doctest::Approx(1).epsilon(1e-5));
  std::mt19937 random{3};
  auto const level = [&] { return static_cast<float>(random() % 256 >> random() % 4) / 255; };
  double worst = 0;
  for (int i = 0; i < 20'000; ++i) {
    colour const p{level(), level(), level()};
    colour const q{level(), level(), level()};
    worst = std::max(worst, std::abs(hyab(p, q) - exact_hyab({p.red, p.green, p.blue},
                                                             {q.red, q.green, q.blue})));
  }
  CHECK(worst < 1e-4);
}

std::vector<point> neighbours(extent size, point centre) {
  std::vector<point> all;
  for (int i = 0; i < 9; ++i) {
    point const next{centre.x + i / 3 - 1, centre.y + i % 3 - 1};
    if (i != 4 && next.x >= 0 && next.y >= 0 && next.x < size.width && next.y < size.height)
      all.push_back(next);
  }
  return all;
}

bool has_three_equals(test_image const& image, point place) {
  auto const around = neighbours(image.size(), place);
  auto const equal = std::count_if(around.begin(), around.end(), [&](point next) {
    return seen(image, next, 0) == seen(image, place, 0) &&
           seen(image, next, 1) == seen(image, place, 1);
  });
  return equal + (around.size() < 8 ? 1 : 0) >= 3;
}

bool lies_on_shared_slope(test_image const& image, test_image const& other, point place) {
  auto const luma = [&](point at) {
    auto const [r, g, b] = seen(image, at, 1);
    return 0.299 * r + 0.587 * g + 0.114 * b;
  };
  auto const around = neighbours(image.size(), place);
  if (around.empty() || has_three_equals(image, place)) return false;
  auto const darker = [&](point one, point two) { return luma(one) < luma(two); };
  auto const darkest = *std::min_element(around.begin(), around.end(), darker);
  auto const brightest = *std::max_element(around.begin(), around.end(), darker);
  auto const is_flat = [&](point at) {
    return has_three_equals(image, at) && has_three_equals(other, at);
  };
  return darker(darkest, place) && darker(place, brightest) &&
         (is_flat(darkest) || is_flat(brightest));
}

TEST_CASE("pixels are forgiven for looking alike, for being anti-aliasing, or for either") {
  std::int64_t forgiven_edges = 0;
  for (unsigned seed = 0; seed < 45; ++seed) {
    CAPTURE(seed);
    extent const size{seed % 11 == 0 ? 2100 : 1 + seed * 7 % 50, 1 + seed % 13};
    auto const a = patches(size, formats[seed % formats.size()], seed, 0);
    auto const b = patches(size, formats[(seed + seed / 30) % formats.size()], seed + 1,
                           static_cast<int>(seed % 2));
    compare_options options{.forgive_anti_aliasing = seed % 3 != 0};
    if (seed % 3 != 1 || a.format() != b.format()) options.perceptual = 0.2;

    auto const expected = flags_of(size, [&](point place) {
      auto const gap = [&](double on) {
        return exact_hyab(seen(a, place, on), seen(b, place, on));
      };
      if (std::max(gap(0), gap(1)) <= options.perceptual.value_or(0)) return false;
      bool const is_edge = options.forgive_anti_aliasing &&
                           (lies_on_shared_slope(a, b, place) || lies_on_shared_slope(b, a, place));
      forgiven_edges += is_edge ? 1 : 0;
      return !is_edge;
    });
    check_changes(a, b, options, expected);
  }
  CHECK(forgiven_edges > 100);
}

TEST_CASE("anti-aliasing is found alike where most pixels differ") {
  std::int64_t forgiven_edges = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    std::mt19937 random{seed};
    extent const size{26 + seed * seed * 2, 5 + seed % 4};
    auto const format = formats[seed % formats.size()];
    // Three levels, so that flat areas and ties are everywhere.
    auto const speckled = [&] {
      test_image image{size, format, {.padding = static_cast<int>(seed / 10)}};
      for (std::int64_t i = 0; i < size.pixels(); ++i) {
        auto const level = static_cast<int>(60 + 80 * (random() % 3));
        for (int c = 0; c < format.channels; ++c)
          image.set(divide(i, size.width), c,
                    unit_of(format) * (c == 3 || format.channels == 2 * c ? 255 : level + 3 * c));
      }
      return image;
    };
    auto const a = speckled();
    auto const b = speckled();
    auto const expected = flags_of(size, [&](point place) {
      if (a.get(place, 0) == b.get(place, 0)) return false;
      bool const is_edge = lies_on_shared_slope(a, b, place) || lies_on_shared_slope(b, a, place);
      forgiven_edges += is_edge ? 1 : 0;
      return !is_edge;
    });
    check_changes(a, b, {.forgive_anti_aliasing = true}, expected);
  }
  CHECK(forgiven_edges > 1000);
}

TEST_CASE("what has no look is never forgiven: further channels, NaN, and light beyond white") {
  test_image a{{3, 1}, {sample_type::f32, 5}};
  a.fill(1);
  auto b = a;
  b.nudge({0, 0}, 4);
  b.set({1, 0}, 0, NAN);
  b.set({2, 0}, 1, 1.5);
  for (auto const& each : subjects()) CHECK(each.compare(a, b, {.perceptual = 1}).changed == 3);
}

}  // namespace
}  // namespace pxcmp::test
