// The reference for loops in memory: whole states, one pixel at a time, judged by the general
// comparison. It has no tiles, no fusion and no saved parts of anchors.
#pragma once

#include <functional>
#include <random>
#include <vector>

#include "pxcmp/convergence.hpp"

namespace pxcmp::test {

template <class Pixel>
struct grid {
  int width;
  int height;
  std::vector<Pixel> pixels = std::vector<Pixel>(width * height);

  Pixel& at(int x, int y) { return pixels[y * width + x]; }
  [[nodiscard]] Pixel const& at(int x, int y) const { return pixels[y * width + x]; }
  [[nodiscard]] bool holds(int x, int y) const {
    return x >= 0 && y >= 0 && x < width && y < height;
  }
  [[nodiscard]] image_view view(pixel_format format) const {
    return {pixels.data(), {width, height}, format, width * format.pixel_bytes()};
  }
};

/// Options of every kind that a step can be fused with. `unit` is a small tolerance.
[[nodiscard]] converge_options random_options(std::mt19937& random, extent size, double unit);

/// Checks the outcome, the trace and the last state of `run` against those of `naive_step`. Both
/// work in place on the packed pixels of `state`. Returns the outcome.
convergence check_against_naive(image_view const& state, std::function<void()> const& naive_step,
                                std::function<convergence(converge_options const&)> const& run,
                                converge_options options);

}  // namespace pxcmp::test
