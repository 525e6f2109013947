// The built-in steps, each written once for the CPU and the GPU. None has a branch, so that the
// CPU's compiler can vectorise them.
#pragma once

#include <cstdint>

#include "pxcmp/converge.hpp"
#include "pxcmp/detail/loop_pixel.hpp"
#include "pxcmp/gpu/neighbourhood.hpp"

namespace pxcmp::loops {

template <class Pixel, edge_rule Edges, int Passes = 1, class Under = no_image>
struct builtin_rule {
  using pixel = Pixel;
  using under = Under;
  using around = gpu::neighbourhood<Pixel, Under>;
  static constexpr int radius = 1;
  static constexpr edge_rule edges = Edges;
  static constexpr int passes = Passes;
  static constexpr bool is_gather = true;
};

/// The pixels of `thin` and `life` are this or 0. As a byte it is -1, so a sum of them is minus a
/// count, and it is a mask for the bitwise operators.
inline constexpr std::uint8_t set_pixel = 255;

PXCMP_HOST_DEVICE inline std::uint8_t count_of(int sum_of_pixels) {
  return static_cast<std::uint8_t>(-sum_of_pixels);
}

PXCMP_HOST_DEVICE inline std::uint8_t set_if(bool condition) { return condition ? set_pixel : 0; }

PXCMP_HOST_DEVICE inline std::uint8_t count_neighbours(gpu::neighbourhood<std::uint8_t> const& at) {
  // Column by column, since the GPU can then share the sums between adjacent pixels.
  auto const column = [&](int dx) { return at(dx, -1) + at(dx, 0) + at(dx, 1); };
  return count_of(column(-1) + column(0) + column(1) - at());
}

/// T. Y. Zhang and C. Y. Suen, "A fast parallel algorithm for thinning digital patterns", 1984.
struct thin_rule : builtin_rule<std::uint8_t, edge_rule::zero, 2> {
  PXCMP_HOST_DEVICE pixel operator()(around const& at, int pass) const {
    pixel const north = at(0, -1);
    pixel const east = at(1, 0);
    pixel const south = at(0, 1);
    pixel const west = at(-1, 0);
    // From one side to the next, by way of the corner, the ring can rise from 0 at most once.
    auto const rise = [](pixel side, pixel corner, pixel next) {
      return static_cast<pixel>((~side & corner) | (~corner & next));
    };
    auto const rises = count_of(rise(north, at(1, -1), east) + rise(east, at(1, 1), south) +
                                rise(south, at(-1, 1), west) + rise(west, at(-1, -1), north));
    auto const neighbours = count_neighbours(at);
    pixel const sheltered =
        pass == 0 ? east & south & (north | west) : north & west & (east | south);
    pixel const removed =
        set_if(rises == 1) & set_if(neighbours >= 2) & set_if(neighbours <= 6) & ~sheltered;
    return at() & ~removed;
  }
};

template <class Sample>
struct reconstruct_rule : builtin_rule<Sample, edge_rule::clamp, 1, Sample> {
  PXCMP_HOST_DEVICE Sample operator()(gpu::neighbourhood<Sample, Sample> const& at,
                                      int /*pass*/) const {
    auto const larger = [](Sample a, Sample b) { return b > a ? b : a; };
    Sample const grown =
        larger(larger(larger(larger(at(), at(-1, 0)), at(1, 0)), at(0, -1)), at(0, 1));
    Sample const cap = at.under();
    return cap < grown ? cap : grown;
  }
};

template <int Channels>
struct floats {
  float x[Channels];
};

template <class Pixel>
struct diffuse_rule : builtin_rule<Pixel, edge_rule::fixed> {
  PXCMP_HOST_DEVICE Pixel operator()(gpu::neighbourhood<Pixel> const& at, int /*pass*/) const {
    Pixel mean;
    for (int c = 0; c < detail::channels_of<Pixel>; ++c) {
      auto const sample = [&](int dx, int dy) { return detail::channel_of(at(dx, dy), c); };
      reinterpret_cast<float*>(&mean)[c] =
          (sample(0, -1) + sample(0, 1) + sample(-1, 0) + sample(1, 0)) * 0.25F;
    }
    return mean;
  }
};

struct life_rule : builtin_rule<std::uint8_t, edge_rule::wrap> {
  PXCMP_HOST_DEVICE pixel operator()(around const& at, int /*pass*/) const {
    auto const neighbours = count_neighbours(at);
    return set_if(neighbours == 3) | (set_if(neighbours == 2) & at());
  }
};

/// Calls `action` with the rule of `step`, for a format that `prepare_images` gave.
template <class Action>
auto with_builtin_rule(builtin_step step, pixel_format format, Action action) {
  if (step == builtin_step::thin) return action(thin_rule{});
  if (step == builtin_step::life) return action(life_rule{});
  if (step == builtin_step::diffuse) {
    if (format.channels == 1) return action(diffuse_rule<float>{});
    if (format.channels == 3) return action(diffuse_rule<floats<3>>{});
    return action(diffuse_rule<floats<4>>{});
  }
  if (format.sample == sample_type::u8) return action(reconstruct_rule<std::uint8_t>{});
  if (format.sample == sample_type::u16) return action(reconstruct_rule<std::uint16_t>{});
  return action(reconstruct_rule<float>{});
}

}  // namespace pxcmp::loops
