// Opt-in, for CUDA code: updates that many threads may make to one place at once.
//
// Like CUDA's own atomics, they hold across the device and order no other access.
#pragma once

#include <cuda/atomic>
#include <cuda/std/bit>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>

namespace pxcmp::gpu {

/// One byte of a buffer, which many threads may update. Its neighbours keep their values.
///
/// Every update returns the byte's value before it. The GPU works on the aligned 4-byte word round
/// the byte, so a buffer's size should be a multiple of 4.
class atomic_byte {
  using byte = cuda::std::uint8_t;
  static constexpr auto relaxed = cuda::memory_order_relaxed;

 public:
  __device__ explicit atomic_byte(byte& target) : target_{target} {}

  __device__ byte exchange(byte value) const { return target_.exchange(value, relaxed); }

  /// Stores `value` only if the byte is `expected`.
  __device__ byte compare_and_swap(byte expected, byte value) const {
    target_.compare_exchange_strong(expected, value, relaxed);
    return expected;
  }

  /// Wraps round after 255.
  __device__ byte add(byte value) const { return target_.fetch_add(value, relaxed); }

  /// Stops at 255.
  __device__ byte add_saturating(byte value) const {
    byte old = target_.load(relaxed);
    while (!target_.compare_exchange_weak(old, old > 255 - value ? 255 : old + value, relaxed)) {
    }
    return old;
  }

  __device__ byte min(byte value) const { return target_.fetch_min(value, relaxed); }
  __device__ byte max(byte value) const { return target_.fetch_max(value, relaxed); }

 private:
  cuda::atomic_ref<byte, cuda::thread_scope_device> target_;
};

enum class extreme : cuda::std::uint8_t { min, max };

/// The least or the greatest value that any thread offered, with the lowest index that came with
/// it.
///
/// A maximum and its index in two atomics can end up from different threads. Here both share one
/// 64-bit word, so one `atomicMax` keeps them together. Zeroed memory holds no offer.
template <class Value, extreme Wanted>
class extreme_with_index {
  static_assert(cuda::std::is_arithmetic_v<Value> && sizeof(Value) <= 4);
  using word = unsigned long long;
  static constexpr int value_bits = 8 * sizeof(Value);

 public:
  static constexpr int index_bits = 64 - value_bits;
  static constexpr cuda::std::uint64_t index_limit = (word{1} << index_bits) - 1;

  /// NaN is passed over. An index of `index_limit` or more stops the kernel with an error.
  __device__ void offer(Value value, cuda::std::uint64_t index) {
    if (index >= index_limit) __trap();
    if constexpr (cuda::std::is_floating_point_v<Value>) {
      if (isnan(value)) return;
    }
    atomicMax(&word_, word{rank_of(value) ^ flip} << index_bits | (index_limit - index));
  }

  /// These are for after the last offer.
  [[nodiscard]] __host__ __device__ bool empty() const { return word_ == 0; }
  [[nodiscard]] __host__ __device__ Value value() const {
    return value_of(static_cast<rank>(word_ >> index_bits) ^ flip);
  }
  [[nodiscard]] __host__ __device__ cuda::std::uint64_t index() const {
    return index_limit - (word_ & index_limit);
  }

 private:
  /// An unsigned number with the order of the values.
  using rank = cuda::std::uint32_t;
  static constexpr rank all_bits = ~rank{0} >> (32 - value_bits);
  static constexpr rank sign_bit = cuda::std::is_signed_v<Value> ? all_bits / 2 + 1 : 0;
  static constexpr rank flip = Wanted == extreme::min ? all_bits : 0;

  __device__ static rank rank_of(Value value) {
    if constexpr (cuda::std::is_floating_point_v<Value>) {
      // -0 must tie with +0. The bits of a negative float grow as it falls.
      auto const bits = value == 0 ? 0 : cuda::std::bit_cast<rank>(value);
      return value < 0 ? ~bits : bits | sign_bit;
    } else {
      return (static_cast<rank>(value) ^ sign_bit) & all_bits;
    }
  }

  __host__ __device__ static Value value_of(rank order) {
    if constexpr (cuda::std::is_floating_point_v<Value>) {
      return cuda::std::bit_cast<Value>((order & sign_bit) != 0 ? order ^ sign_bit : ~order);
    } else {
      return static_cast<Value>(order ^ sign_bit);
    }
  }

  word word_ = 0;
};

/// The same with two indices. Among equal values the lowest `first` wins, then the lowest `second`.
template <class Value, extreme Wanted>
class extreme_with_pair {
  using packed = extreme_with_index<Value, Wanted>;
  static constexpr int index_bits = packed::index_bits / 2;

 public:
  /// 65535 for a value of 32 bits, and 16777215 for one of 16.
  static constexpr cuda::std::uint32_t index_limit = (1U << index_bits) - 1;

  /// NaN is passed over. An index of `index_limit` or more stops the kernel with an error.
  __device__ void offer(Value value, cuda::std::uint64_t first, cuda::std::uint64_t second) {
    if (first >= index_limit || second >= index_limit) __trap();
    best_.offer(value, first << index_bits | second);
  }

  /// These are for after the last offer.
  [[nodiscard]] __host__ __device__ bool empty() const { return best_.empty(); }
  [[nodiscard]] __host__ __device__ Value value() const { return best_.value(); }
  [[nodiscard]] __host__ __device__ cuda::std::uint32_t first() const {
    return best_.index() >> index_bits;
  }
  [[nodiscard]] __host__ __device__ cuda::std::uint32_t second() const {
    return best_.index() & index_limit;
  }

 private:
  packed best_;
};

template <class Value>
using min_with_index = extreme_with_index<Value, extreme::min>;
template <class Value>
using max_with_index = extreme_with_index<Value, extreme::max>;
template <class Value>
using min_with_pair = extreme_with_pair<Value, extreme::min>;
template <class Value>
using max_with_pair = extreme_with_pair<Value, extreme::max>;

}  // namespace pxcmp::gpu
