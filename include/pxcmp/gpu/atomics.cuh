// Opt-in, for CUDA code: updates that many threads may make to one place at once.
#pragma once

#include <cuda/std/cstdint>
#include <cuda/std/type_traits>

namespace pxcmp::gpu {

/// The largest value that any thread offered, with the lowest index that came with it.
///
/// A maximum and its index in two atomics can end up from different threads. Here both share one
/// 64-bit word, so one `atomicMax` keeps them together. Zeroed memory holds no offer.
template <class Value>
class max_with_index {
  static_assert(cuda::std::is_unsigned_v<Value> && sizeof(Value) <= 4);
  static constexpr int index_bits = 64 - 8 * sizeof(Value);

 public:
  /// Indices must be below this.
  static constexpr cuda::std::uint64_t index_limit = (cuda::std::uint64_t{1} << index_bits) - 1;

  __device__ void offer(Value value, cuda::std::uint64_t index) {
    atomicMax(&word_, static_cast<unsigned long long>(value) << index_bits | (index_limit - index));
  }

  /// These are for after the last offer.
  [[nodiscard]] __host__ __device__ bool empty() const { return word_ == 0; }
  [[nodiscard]] __host__ __device__ Value value() const {
    return static_cast<Value>(word_ >> index_bits);
  }
  [[nodiscard]] __host__ __device__ cuda::std::uint64_t index() const {
    return index_limit - (word_ & index_limit);
  }

 private:
  unsigned long long word_ = 0;
};

}  // namespace pxcmp::gpu
