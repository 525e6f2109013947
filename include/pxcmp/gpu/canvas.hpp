// Images as kernels see them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "pxcmp/detail/host_device.hpp"
#include "pxcmp/gpu/neighbourhood.hpp"

namespace pxcmp::gpu {

/// Pixels that someone else owns.
template <class Pixel>
struct image {
  Pixel* data = nullptr;
  int width = 0;
  int height = 0;
  /// Bytes from one row to the next. Unless given, rows have no padding.
  std::int64_t pitch = width * std::int64_t{sizeof(Pixel)};

  PXCMP_HOST_DEVICE Pixel& operator()(int x, int y) const {
    using byte = std::conditional_t<std::is_const_v<Pixel>, char const, char>;
    return reinterpret_cast<Pixel*>(reinterpret_cast<byte*>(data) + y * pitch)[x];
  }

  [[nodiscard]] PXCMP_HOST_DEVICE bool contains(int x, int y) const {
    return x >= 0 && x < width && y >= 0 && y < height;
  }
};

/// What a scatter step works on. All three have one size and lie in device memory.
template <class Pixel, class Under = no_image>
struct canvas {
  /// Nothing writes to it during the step, so any thread may read any pixel.
  image<Pixel const> previous;
  /// It starts as a copy of `previous`. A pixel that several threads update needs an atomic.
  image<Pixel> next;
  /// The second image, if the loop was given one.
  image<Under const> under;
};

}  // namespace pxcmp::gpu
