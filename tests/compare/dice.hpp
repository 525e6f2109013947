// Seeded choices for property tests.
#pragma once

#include <array>
#include <memory>
#include <random>

#include "pxcmp/options.hpp"
#include "pxcmp/pixel_mask.hpp"
#include "support/test_image.hpp"

namespace pxcmp::test {

inline constexpr std::array all_types{sample_type::u8,  sample_type::u16, sample_type::u32,
                                      sample_type::i8,  sample_type::i16, sample_type::i32,
                                      sample_type::f16, sample_type::f32, sample_type::f64};
inline constexpr std::array float_types{sample_type::f16, sample_type::f32, sample_type::f64};

class dice {
 public:
  explicit dice(unsigned seed) : engine{seed} {}

  int below(std::int64_t limit) { return static_cast<int>(engine() % limit); }
  bool one_in(int count) { return below(count) == 0; }
  point place_in(extent size) { return {below(size.width), below(size.height)}; }
  sample_type type() { return all_types[below(all_types.size())]; }
  channel_order order() { return one_in(3) ? channel_order::bgr : channel_order::rgb; }

  /// Gapless, padded to a vector boundary, or at any byte.
  placement placement_for(extent size, pixel_format format) {
    if (one_in(2)) return {};
    if (one_in(2))
      return {.padding = static_cast<int>(16 - size.width * format.pixel_bytes() % 16)};
    return {below(9), below(16), one_in(3)};
  }

  compare_options options_for(extent size) {
    compare_options options{.ignore_alpha = one_in(4)};
    if (one_in(3))
      options.tolerance = one_in(2) ? amount{below(9) / 2.0} : percent(below(4) * 12.5);
    if (one_in(4)) options.allow = one_in(2) ? amount{1.0 * below(6)} : percent(25);
    while (one_in(4)) {
      auto const [x, y] = place_in(size);
      options.ignore.push_back({x, y, 1 + below(size.width), 1 + below(size.height)});
    }
    if (one_in(5)) {
      pixel_mask mask{size};
      for (auto left = size.pixels() / 3; left > 0; --left) mask.add(place_in(size));
      options.mask = std::make_shared<pixel_mask>(mask);
    }
    options.per_channel = one_in(3);
    if (one_in(5)) options.rtol = 0.25 * (1 + below(5));
    return options;
  }

  std::mt19937 engine;
};

}  // namespace pxcmp::test
