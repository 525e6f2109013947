#include <cub/device/device_reduce.cuh>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/mismatch.h>

#include "core/sample_rule.hpp"
#include "core/tally.hpp"
#include "gpu/resources.hpp"
#include "gpu_peers.hpp"

namespace pxcmp::bench {
namespace {

constexpr std::size_t scratch_bytes = 1 << 20;

char* scratch() {
  static gpu::device_buffer<char> const memory{scratch_bytes};
  return memory.data();
}

/// Thrust holds one block at a time here, so the same memory serves every request.
struct scratch_allocator {
  using value_type = char;
  char* allocate(std::ptrdiff_t) { return scratch(); }
  void deallocate(char*, std::size_t) {}
};

__global__ void noise_kernel(std::uint32_t* words, std::size_t count, bool floats, unsigned seed) {
  auto const i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  auto mixed = (i + 1) * 0x9e37'79b9'7f4a'7c15ULL + seed * 0x1234'5678'9abc'def1ULL;
  mixed = (mixed ^ mixed >> 32) * 0xd6e8'feb8'6659'fd93ULL;
  auto const bits = static_cast<std::uint32_t>(mixed >> 32);
  words[i] = floats ? __float_as_uint(static_cast<float>(bits) * 0x1p-32F) : bits;
}

template <class Sample, int Channels>
struct alignas(Channels == 4 ? 4 * sizeof(Sample) : sizeof(Sample)) pixel {
  Sample samples[Channels];
};

template <class Sample, class Work>
__host__ __device__ void add_samples(Sample a, Sample b, distances<Work>& gaps,
                                     tally<Work>& counts) {
  auto const gap = distance<Work>(a, b);
  gaps.add(gap);
  if constexpr (std::is_floating_point_v<Work>) {
    counts.nan_a += std::isnan(a) ? 1 : 0;
    counts.nan_b += std::isnan(b) ? 1 : 0;
    if (std::isfinite(gap)) counts.offer_finite(gap);
  }
}

template <class Sample, int Channels>
peer_statistics reduce_pixels(image_view const& a, image_view const& b) {
  using work = std::conditional_t<std::is_integral_v<Sample>, std::uint32_t, double>;
  auto const* const pixels_a = static_cast<pixel<Sample, Channels> const*>(a.data);
  auto const* const pixels_b = static_cast<pixel<Sample, Channels> const*>(b.data);
  auto const width = static_cast<unsigned>(a.size.width);
  auto const measure = [=] __host__ __device__(unsigned index) {
    auto const one = pixels_a[index];
    auto const other = pixels_b[index];
    distances<work> gaps;
    tally<work> counts;
    for (int c = 0; c < Channels; ++c) add_samples(one.samples[c], other.samples[c], gaps, counts);
    if (gaps.peak > 0) {
      point const place{index % width, index / width};
      counts.add_distances(gaps, index);
      counts.add_changes(1, index, bounds::between(place, place));
    }
    return counts;
  };
  auto const merge = [] __host__ __device__(tally<work> one, tally<work> const& other) {
    one.merge(other);
    return one;
  };

  static gpu::pinned_buffer<tally<work>> const answer{1};
  auto bytes = scratch_bytes;
  PXCMP_CUDA(cub::DeviceReduce::TransformReduce, scratch(), bytes, thrust::counting_iterator{0U},
             answer.data(), static_cast<unsigned>(a.size.pixels()), merge, measure, tally<work>{});
  PXCMP_CUDA(cudaStreamSynchronize, nullptr);
  return {answer.data()->changed, answer.data()->worst};
}

}  // namespace

void fill_with_noise(void* data, std::size_t bytes, sample_type type, unsigned seed) {
  noise_kernel<<<bytes / 4 / 256 + 1, 256>>>(static_cast<std::uint32_t*>(data), bytes / 4,
                                             type == sample_type::f32, seed);
}

std::size_t thrust_mismatch(void const* a, void const* b, std::size_t bytes) {
  scratch_allocator allocator;
  auto const* const words = static_cast<std::uint64_t const*>(a);
  auto const found = thrust::mismatch(thrust::cuda::par(allocator), words, words + bytes / 8,
                                      static_cast<std::uint64_t const*>(b));
  return (found.first - words) * 8;
}

peer_statistics cub_statistics(image_view const& a, image_view const& b) {
  if (a.format == rgba8) return reduce_pixels<std::uint8_t, 4>(a, b);
  if (a.format == rgb8) return reduce_pixels<std::uint8_t, 3>(a, b);
  return reduce_pixels<float, 4>(a, b);
}

}  // namespace pxcmp::bench
