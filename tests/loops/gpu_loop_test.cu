#include <algorithm>
#include <cmath>
#include <vector>

#include <doctest/doctest.h>

#include "gpu/resources.hpp"
#include "loops/naive_loop.hpp"
#include "pxcmp/gpu/loop.cuh"
#include "pxcmp/interruption.hpp"

using namespace pxcmp;
using test::grid;

namespace {

template <class Pixel>
gpu::image<Pixel> image_of(grid<Pixel>& state) {
  return {state.pixels.data(), state.width, state.height};
}

/// Carries colours across the image in jumps of 3, by a way that depends on the place.
struct jump {
  template <class Around>
  __host__ __device__ uchar3 operator()(Around const& at) const {
    auto const far = at(-3, (at.x + at.y) % 2 == 0 ? 3 : -2);
    auto const kept = static_cast<unsigned char>(at(0, 1).y > far.x ? at(0, 1).y : far.x);
    return {far.x, kept, at().y};
  }
};

/// A neighbourhood on a torus, with none of the library's code.
struct naive_around {
  uchar3 const* pixels;
  int x, y, width, height;

  __host__ __device__ uchar3 operator()(int dx = 0, int dy = 0) const {
    return pixels[(y + dy + 3 * height) % height * width + (x + dx + 3 * width) % width];
  }
};

/// Each pixel over 3 gives a quarter of itself to the right and a quarter downwards.
__global__ void topple(gpu::canvas<std::uint8_t> images) {
  int const x = static_cast<int>(threadIdx.x);
  int const y = static_cast<int>(blockIdx.x);
  int const share = images.previous(x, y) / 4;
  gpu::atomic_byte{images.next(x, y)}.add(-2 * share);
  if (images.next.contains(x + 1, y)) gpu::atomic_byte{images.next(x + 1, y)}.add(share);
  if (images.next.contains(x, y + 1)) gpu::atomic_byte{images.next(x, y + 1)}.add(share);
}

/// Never still: a front that counts up as it goes, in pixels of 8 bytes. It reads `reach` away.
struct count_up {
  int reach = 1;
  __device__ double operator()(gpu::neighbourhood<double> const& at) const {
    double const largest = fmax(at(), fmax(at(-reach, 0), at(0, -reach)));
    return largest > 0 ? largest + 1 : 0;
  }
};

struct terrain {
  std::uint8_t is_open;
  float height;
};

struct take_open_heights {
  __device__ float operator()(gpu::neighbourhood<float, terrain> const& at) const {
    return at.under().is_open != 0 ? at.under(1, 0).height : -1;
  }
};

}  // namespace

TEST_CASE("the image under a step may hold structs") {
  constexpr int width = 101;
  constexpr int height = 50;
  std::vector<terrain> land(width * height);
  std::vector<float> expected(land.size());
  for (int i = 0; i < width * height; ++i) {
    land[i] = {i % 3 != 0, static_cast<float>(i)};
    expected[i] = static_cast<float>(i % 3 == 0 ? -1 : i % width == width - 1 ? i : i + 1);
  }
  std::vector<float> state(land.size());
  auto const result = gpu::converge_gather(gpu::image<float>{state.data(), width, height},
                                           gpu::image<terrain const>{land.data(), width, height},
                                           take_open_heights{});
  CHECK(result.converged_at == 1);
  CHECK((state == expected));
}

TEST_CASE("a gather step of a wide radius on a torus gives the naive loop's results") {
  std::mt19937 random{5};
  for (int const width : {1, 2, 33, 65, 200}) {
    for (int const height : {2, 9, 50}) {
      CAPTURE(width);
      CAPTURE(height);
      grid<uchar3> state{width, height};
      for (int i = 0; i < 3; ++i) state.pixels[random() % state.pixels.size()] = {9, 3, 200};
      auto const naive_step = [&] {
        auto const old = state.pixels;
        for (int i = 0; i < width * height; ++i) {
          state.pixels[i] = jump{}(naive_around{old.data(), i % width, i / width, width, height});
        }
      };
      test::check_against_naive(
          state.view(rgb8), naive_step,
          [&](auto const& options) {
            return gpu::converge_gather<3, edge_rule::wrap>(image_of(state), jump{}, options);
          },
          test::random_options(random, {width, height}, 1));
    }
  }
}

TEST_CASE("a scatter step gives the naive loop's results") {
  std::mt19937 random{6};
  for (int const width : {1, 5, 70, 131}) {
    grid<std::uint8_t> state{width, 19};
    for (auto& pixel : state.pixels) pixel = random() % 9 == 0 ? random() % 100 : 0;
    auto const naive_step = [&] {
      auto const old = state;
      for (int i = 0; i < width * old.height; ++i) {
        int const share = old.pixels[i] / 4;
        state.pixels[i] -= 2 * share;
        if (i % width + 1 < width) state.pixels[i + 1] += share;
        if (i / width + 1 < old.height) state.pixels[i + width] += share;
      }
    };
    auto const enqueue = [](gpu::canvas<std::uint8_t> images, cudaStream_t stream) {
      topple<<<images.next.height, images.next.width, 0, stream>>>(images);
    };
    test::check_against_naive(
        state.view(grey8), naive_step,
        [&](auto const& options) {
          return gpu::converge_scatter(image_of(state), enqueue, options);
        },
        test::random_options(random, {width, state.height}, 1));
  }
}

TEST_CASE("a large image in device memory is stepped in place, on the caller's stream") {
  // More tiles than all blocks can look at in one round.
  int const side = 4400;
  gpu::stream const stream;
  gpu::device_buffer<double> pixels{side * side};
  PXCMP_CUDA(cudaMemsetAsync, pixels.data(), 0, side * side * sizeof(double), stream.get());
  double value = 1;
  auto* const seed = pixels.data() + (side - 10) * side + side - 10;
  for (auto* const place : {pixels.data(), seed}) {
    PXCMP_CUDA(cudaMemcpyAsync, place, &value, sizeof value, cudaMemcpyDefault, stream.get());
  }
  auto const result = gpu::converge_gather(gpu::image<double>{pixels.data(), side, side},
                                           count_up{}, {.max_steps = 18}, stream.get());
  CHECK(result.changed == 19 * 20 / 2 + 100);
  PXCMP_CUDA(cudaMemcpy, &value, seed + 9 * side + 9, sizeof value, cudaMemcpyDefault);
  CHECK(value == 19);
}

TEST_CASE("reading beyond the radius is an error, not a wrong result") {
  grid<double> state{50, 50};
  state.at(3, 3) = 1;
  auto const result = gpu::converge_gather(image_of(state), count_up{2});
  CHECK(result.error == "step 1 read a pixel beyond the radius that was declared");
  CHECK(state.at(3, 3) == 1);
}

TEST_CASE("an endless loop obeys a timeout and an interruption") {
  grid<double> state{50, 50};
  state.at(0, 0) = 1;
  converge_options options{.max_steps = std::int64_t{1} << 60, .timeout = 0.1};
  auto const timed = gpu::converge_gather(image_of(state), count_up{}, options);
  CHECK(timed.status == outcome::limit);
  CHECK(state.at(0, 0) == 1 + *timed.steps);

  interruption interrupt;
  options.timeout.reset();
  options.interrupt = &interrupt;
  options.progress = [&](state_change const&) { interrupt.request(); };
  CHECK(gpu::converge_gather(image_of(state), count_up{}, options).status == outcome::limit);
}

TEST_CASE("the GPU's clock measures a stable time") {
  grid<double> state{8, 8};
  auto const result =
      gpu::converge_gather(image_of(state), count_up{}, {.stable = {{.seconds = 0.01}}});
  CHECK(result.converged_at == 0);
  CHECK(result.steps > 1);
}
