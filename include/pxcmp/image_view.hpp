#pragma once

#include <cstddef>
#include <cstdint>

#include "pxcmp/geometry.hpp"

namespace pxcmp {

/// How one sample is stored, in the machine's byte order. `f16` is the IEEE half.
enum class sample_type : std::uint8_t { u8, u16, u32, i8, i16, i32, f16, f32, f64 };

[[nodiscard]] constexpr int size_of(sample_type type) {
  switch (type) {
    case sample_type::u8:
    case sample_type::i8:
      return 1;
    case sample_type::u16:
    case sample_type::i16:
    case sample_type::f16:
      return 2;
    case sample_type::f64:
      return 8;
    default:
      return 4;
  }
}

/// The order in memory of the first three channels.
enum class channel_order : std::uint8_t { rgb, bgr };

/// Samples of one type. One channel is grey, two are grey and alpha, three are colour
/// and four are colour and alpha. Further channels are named C4, C5 and so on.
struct pixel_format {
  sample_type sample = sample_type::u8;
  int channels = 1;
  channel_order order = channel_order::rgb;

  [[nodiscard]] constexpr std::int64_t pixel_bytes() const {
    return std::int64_t{channels} * size_of(sample);
  }
  bool operator==(pixel_format const&) const = default;
};

inline constexpr pixel_format grey8{sample_type::u8, 1};
inline constexpr pixel_format rgb8{sample_type::u8, 3};
inline constexpr pixel_format rgba8{sample_type::u8, 4};

enum class memory_space : std::uint8_t {
  host,
  device,
  automatic,  ///< Found out from the pointer, without starting CUDA. Managed memory counts as host.
};

/// Pixels that someone else owns, at any alignment.
struct image_view {
  /// The first sample of the top row.
  void const* data = nullptr;
  extent size;
  pixel_format format;
  /// Bytes from one row to the next: negative for a bottom-up image, 0 for rows with no padding.
  std::ptrdiff_t stride = 0;
  memory_space memory = memory_space::automatic;
  /// Bytes from one pixel to the next in a row, and from one of its channels to the next, which may
  /// be negative. With 0 for both, the samples are interleaved with no gap. For planes, give only
  /// `channel_stride`.
  std::ptrdiff_t pixel_stride = 0;
  std::ptrdiff_t channel_stride = 0;
};

/// A `cudaStream_t`, so that this header needs none of CUDA's. Null is the default stream.
struct cuda_stream {
  void* handle = nullptr;
};

}  // namespace pxcmp
