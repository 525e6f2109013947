// What a gather step sees. This compiles for the CPU and for the GPU.
#pragma once

#include <cstdint>
#include <type_traits>

#include "pxcmp/detail/host_device.hpp"

namespace pxcmp {

/// What lies beyond the edges of the image.
enum class edge_rule : std::uint8_t {
  clamp,  ///< The nearest pixel.
  wrap,   ///< The opposite side: the image is a torus.
  zero,   ///< Pixels of all zeros.
  fixed,  ///< Nothing: the pixels that would need it never change.
};

inline constexpr int max_radius = 8;

/// Stands for the second image in a loop that has none.
struct no_image {};

namespace gpu {

/// One pixel of the previous state with those around it. Valid only during the call that gets it.
///
/// A pixel is a number, or a struct of up to four numbers whose first is `x`, such as `uchar4`.
template <class Pixel, class Under = no_image>
struct neighbourhood {
  /// The pixel's place, and the size of the image.
  int x;
  int y;
  int width;
  int height;

  /// The pixel `dx` to the right and `dy` down. To read beyond the step's radius is an error.
  PXCMP_HOST_DEVICE Pixel operator()(int dx = 0, int dy = 0) const {
    return storage.state[offset_of(dx, dy)];
  }

  /// The same in the second image, which never changes.
  PXCMP_HOST_DEVICE Under under(int dx = 0, int dy = 0) const {
    static_assert(!std::is_same_v<Under, no_image>, "this loop was given no image to lie under");
    return storage.under[offset_of(dx, dy)];
  }

  /// For the loop's own use.
  struct {
    Pixel const* state;
    Under const* under;
    std::int64_t pitch;
    int radius;
    bool* overreached;
  } storage;

 private:
  /// With constant offsets, the check costs nothing.
  [[nodiscard]] PXCMP_HOST_DEVICE std::int64_t offset_of(int dx, int dy) const {
    int const radius = storage.radius;
    if (dx >= -radius && dx <= radius && dy >= -radius && dy <= radius) {
      return dy * storage.pitch + dx;
    }
    *storage.overreached = true;
    return 0;
  }
};

}  // namespace gpu
}  // namespace pxcmp
