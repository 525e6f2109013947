// The few pixels that one lane computes, and those around them, held in registers.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "pxcmp/detail/loop_arguments.hpp"
#include "pxcmp/gpu/neighbourhood.hpp"

namespace pxcmp::detail {

inline constexpr unsigned all_lanes = 0xffff'ffff;
inline constexpr int patch_width = tile_shape::patch_width;

/// One row of a patch, aligned so that it moves in the widest loads and stores.
template <class T>
struct alignas(sizeof(T) % 4 == 0   ? 16
               : sizeof(T) % 2 == 0 ? 8
                                    : 4) patch_row {
  /// Packed, since a register for each byte would leave too few.
  std::uint32_t words[sizeof(T)];

  __device__ T get(int x) const {
    T pixel;
    memcpy(&pixel, reinterpret_cast<char const*>(words) + x * sizeof(T), sizeof(T));
    return pixel;
  }
  __device__ void set(int x, T const& pixel) {
    memcpy(reinterpret_cast<char*>(words) + x * sizeof(T), &pixel, sizeof(T));
  }

  __device__ bool has_bits_of(patch_row const& other) const {
    std::uint32_t difference = 0;
#pragma unroll
    for (int i = 0; i < int{sizeof(T)}; ++i) difference |= words[i] ^ other.words[i];
    return difference == 0;
  }
};

/// Where a lane's patch lies.
struct patch_place {
  int x;
  int y;
  int pitch;

  template <class T>
  __device__ T* row(T* image, int dy) const {
    return image + (std::int64_t{y} * pitch + x) + std::int64_t{dy} * pitch;
  }
};

template <class T, int Height>
struct patch {
  patch_row<T> rows[Height];

  __device__ static patch load(void const* image, patch_place place) {
    patch loaded;
#pragma unroll
    for (int y = 0; y < Height; ++y) {
      loaded.rows[y] =
          *reinterpret_cast<patch_row<T> const*>(place.row(static_cast<T const*>(image), y));
    }
    return loaded;
  }

  __device__ void store(void* image, patch_place place) const {
#pragma unroll
    for (int y = 0; y < Height; ++y) {
      *reinterpret_cast<patch_row<T>*>(place.row(static_cast<T*>(image), y)) = rows[y];
    }
  }

  __device__ bool has_bits_of(patch const& other) const {
    bool same = true;
#pragma unroll
    for (int y = 0; y < Height; ++y) same &= rows[y].has_bits_of(other.rows[y]);
    return same;
  }

  __device__ T operator()(int x, int y) const { return rows[y].get(x); }
  __device__ void set(int x, int y, T const& pixel) { rows[y].set(x, pixel); }
};

/// Calls `action(x, y)` for each pixel of a patch, unrolled so that patches stay in registers.
template <int Height, class Action>
__device__ __forceinline__ void for_each_pixel(Action action) {
#pragma unroll
  for (int y = 0; y < Height; ++y) {
#pragma unroll
    for (int x = 0; x < patch_width; ++x) action(x, y);
  }
}

/// A patch with a margin of `Radius`. The compiler drops the loads that a step has no use for.
template <class T, int Height, int Radius>
struct window {
  static constexpr int width = patch_width + 2 * Radius;
  static constexpr int height = Height + 2 * Radius;
  T at[height * width];

  __device__ T const* centre(int x, int y) const { return &at[(y + Radius) * width + x + Radius]; }

  /// For a window that lies wholly inside the image.
  __device__ void load(void const* image, patch_place place) {
#pragma unroll
    for (int y = 0; y < height; ++y) {
      T const* const row = place.row(static_cast<T const*>(image), y - Radius);
      auto const middle = *reinterpret_cast<patch_row<T> const*>(row);
#pragma unroll
      for (int x = -Radius; x < patch_width + Radius; ++x) {
        at[y * width + Radius + x] = x >= 0 && x < patch_width ? middle.get(x) : row[x];
      }
    }
  }

  __device__ void load_at_edge(void const* image, patch_place place, loop_arguments const& loop,
                               edge_rule edges) {
    // The places come first, so that no branch stands between the loads.
    int columns[width];
    int rows[height];
#pragma unroll
    for (int x = 0; x < width; ++x) columns[x] = source_of(place.x + x - Radius, loop.width, edges);
#pragma unroll
    for (int y = 0; y < height; ++y) rows[y] = source_of(place.y + y - Radius, loop.height, edges);
#pragma unroll
    for (int y = 0; y < height; ++y) {
      T const* const row = static_cast<T const*>(image) + std::int64_t{rows[y]} * place.pitch;
#pragma unroll
      for (int x = 0; x < width; ++x) {
        bool const is_zero = edges == edge_rule::zero && (rows[y] | columns[x]) < 0;
        at[y * width + x] = is_zero ? T{} : row[columns[x]];
      }
    }
  }
};

}  // namespace pxcmp::detail
