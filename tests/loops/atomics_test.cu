// Every thread of a full grid contends for a few places.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include <doctest/doctest.h>

#include "gpu/resources.hpp"
#include "pxcmp/gpu/atomics.cuh"

using namespace pxcmp::gpu;

namespace {

constexpr int threads = 1 << 14;
using bytes = std::vector<std::uint8_t>;

template <class T, class Action>
__global__ void call(T* data, Action action) {
  action(data, static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x));
}

/// `values` after each thread has called `action(values, thread)`.
template <class T, class Action>
std::vector<T> contend(std::vector<T> values, Action action) {
  device_buffer<T> buffer;
  call<<<threads / 256, 256>>>(buffer.assign_async(values, nullptr), action);
  PXCMP_CUDA(cudaGetLastError);
  PXCMP_CUDA(cudaMemcpy, values.data(), buffer.data(), values.size() * sizeof(T),
             cudaMemcpyDeviceToHost);
  return values;
}

/// Values from -50 to 50, each offered by many threads.
__host__ __device__ int value_of(int thread) { return (thread * 37 + 11) % 101 - 50; }

template <class Value, extreme Wanted>
struct offer_to_both {
  struct places {
    extreme_with_index<Value, Wanted> single;
    extreme_with_pair<Value, Wanted> pair;
  };
  __device__ void operator()(places* best, int thread) const {
    best->single.offer(static_cast<Value>(value_of(thread)), thread);
    best->pair.offer(static_cast<Value>(value_of(thread)), thread / 1000, thread % 1000);
  }
};

template <class Value, extreme Wanted>
void check_extreme() {
  std::vector<Value> values(threads);
  for (int i = 0; i < threads; ++i) values[i] = static_cast<Value>(value_of(i));
  auto const best = Wanted == extreme::min ? std::min_element(values.begin(), values.end())
                                           : std::max_element(values.begin(), values.end());
  auto const index = static_cast<unsigned>(best - values.begin());
  using offer = offer_to_both<Value, Wanted>;
  for (int round = 0; round < 3; ++round) {
    auto const found = contend(std::vector<typename offer::places>(1), offer{}).front();
    CHECK(found.single.value() == *best);
    CHECK(found.single.index() == index);
    CHECK(found.pair.value() == *best);
    CHECK(found.pair.first() == index / 1000);
    CHECK(found.pair.second() == index % 1000);
  }
}

}  // namespace

TEST_CASE("sums on bytes lose nothing and carry nothing into a neighbour") {
  auto const found =
      contend(bytes{1, 2, 3, 4, 5, 6, 7, 8}, [] __device__(std::uint8_t * at, int i) {
        if (i < 1001) atomic_byte{at[0]}.add(201);
        if (i % 5 == 0) atomic_byte{at[1]}.add(255);
        atomic_byte{at[3]}.add(i == 77 ? 9 : 128);
        if (i % 256 == 0) atomic_byte{at[5]}.add_saturating(3);
        atomic_byte{at[6]}.add_saturating(200);
      });
  CHECK(found == bytes{(1 + 1001 * 201) % 256, (2 + (threads / 5 + 1) * 255) % 256, 3, 4 + 9 + 128,
                       5, 6 + 3 * threads / 256, 255, 8});
}

TEST_CASE("a minimum and a maximum share a word with bytes that stay") {
  auto const found = contend(bytes{9, 255, 0, 200}, [] __device__(std::uint8_t * at, int i) {
    atomic_byte{at[1]}.min(value_of(i) + 150);
    atomic_byte{at[2]}.max(value_of(i) + 150);
  });
  CHECK(found == bytes{9, 100, 200, 200});
}

TEST_CASE("an exchange hands every value on exactly once") {
  bytes start(4 + threads);
  for (int i = 0; i < 4 + threads; ++i) start[i] = static_cast<std::uint8_t>(i * 7);
  auto found = contend(start, [] __device__(std::uint8_t * at, int i) {
    at[4 + i] = atomic_byte{at[1 + i % 2]}.exchange(at[4 + i]);
  });
  CHECK(found != start);
  CHECK(found[0] == start[0]);
  CHECK(found[3] == start[3]);
  std::sort(found.begin(), found.end());
  std::sort(start.begin(), start.end());
  CHECK(found == start);
}

TEST_CASE("compare-and-swap has one winner for each byte, however busy its neighbours are") {
  auto const found = contend(bytes(4 + threads), [] __device__(std::uint8_t * at, int i) {
    atomic_byte{at[3]}.add(1);
    at[4 + i] = atomic_byte{at[i % 3]}.compare_and_swap(0, 1 + i % 255) == 0 ? 1 : 0;
  });
  CHECK(std::accumulate(found.begin() + 4, found.end(), 0) == 3);
  for (int i = 0; i < threads; ++i) {
    if (found[4 + i] != 0) CHECK(found[i % 3] == 1 + i % 255);
  }
}

TEST_CASE("an extreme keeps its own indices, and the lowest win a tie every time") {
  check_extreme<float, extreme::min>();
  check_extreme<float, extreme::max>();
  check_extreme<int, extreme::min>();
  check_extreme<unsigned, extreme::max>();
  check_extreme<std::int16_t, extreme::max>();
  check_extreme<std::uint8_t, extreme::min>();
}

TEST_CASE("NaN is no offer, and the two zeros tie") {
  using place = min_with_index<float>;
  auto const found = contend(std::vector<place>(2), [] __device__(place * best, int i) {
    best[0].offer(NAN, i);
    best[1].offer(i == 0 ? NAN : i == 1 ? 0.0F : -0.0F, i);
  });
  CHECK(found[0].empty());
  CHECK(found[1].index() == 1);
}
