// Floods an image from one corner, with the step as a lambda.

#include <cstdint>
#include <cstdio>
#include <vector>

#include <pxcmp/gpu/loop.cuh>

int main() try {
  int const width = 640;
  int const height = 480;
  std::vector<std::uint8_t> pixels(width * height);
  pixels[0] = 255;

  auto const result = pxcmp::gpu::converge_gather(
      pxcmp::gpu::image<std::uint8_t>{pixels.data(), width, height},
      [] __device__(pxcmp::gpu::neighbourhood<std::uint8_t> at) -> std::uint8_t {
        return at() | at(-1, 0) | at(1, 0) | at(0, -1) | at(0, 1);
      });

  if (result.status != pxcmp::outcome::converged) return 1;
  std::printf("converged at step %ld; the far corner is %d\n", *result.converged_at, pixels.back());
} catch (pxcmp::error const& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
