// What a CUDA programmer would write with Thrust and CUB, given every advantage: scratch memory is
// allocated once, and answers come back through pinned memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pxcmp/image_view.hpp"

namespace pxcmp::bench {

/// Fills device memory with noise: any bytes, or floats from 0 to 1.
void fill_with_noise(void* data, std::size_t bytes, sample_type type, unsigned seed);

/// The offset of the first 64-bit word that differs, or `bytes`, by `thrust::mismatch`.
[[nodiscard]] std::size_t thrust_mismatch(void const* a, void const* b, std::size_t bytes);

struct peer_statistics {
  std::int64_t changed;
  std::int64_t worst;
};

/// All of pxcmp's statistics from one `cub::DeviceReduce::TransformReduce`, for gapless images of
/// RGBA8, RGB8 or four floats.
[[nodiscard]] peer_statistics cub_statistics(image_view const& a, image_view const& b);

}  // namespace pxcmp::bench
