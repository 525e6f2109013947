// Vyšniauskas's detector, from "Anti-aliased Pixel and Intensity Slope Detector" (2009).
//
// An anti-aliased pixel lies on a slope between a darker and a brighter neighbour, one of which
// belongs to a flat area that both images share. Both back ends compile this.
#pragma once

#include <cstdint>

#include "pxcmp/detail/host_device.hpp"
#include "pxcmp/geometry.hpp"

namespace pxcmp {

/// How far from a pixel the detector looks.
inline constexpr int anti_aliasing_reach = 2;

/// The neighbours of a pixel that lie inside the image.
struct neighbourhood {
  /// With this many equal neighbours, a pixel belongs to a flat area.
  static constexpr int flat = 3;

  point centre;
  extent size;

  /// The image's edge counts as one equal neighbour.
  [[nodiscard]] PXCMP_HOST_DEVICE int edges() const {
    return centre.x == 0 || centre.y == 0 || centre.x == size.width - 1 ||
           centre.y == size.height - 1;
  }

  /// Calls `visit` with each, column by column, until it returns true. Returns whether it did.
  template <class Visit>
  PXCMP_HOST_DEVICE bool any(Visit visit) const {
    auto const inside = [](std::int64_t at, std::int64_t length) { return at >= 0 && at < length; };
    bool const at_edge = edges() != 0;
    for (int right = -1; right <= 1; ++right) {
      for (int down = -1; down <= 1; ++down) {
        point const next{centre.x + right, centre.y + down};
        if (at_edge && !(inside(next.x, size.width) && inside(next.y, size.height))) continue;
        if ((right != 0 || down != 0) && visit(next)) return true;
      }
    }
    return false;
  }
};

/// An `Image` has `size`, `pixel(point)`, whose results can be compared, and `brightness(pixel)`.
template <class Image>
PXCMP_HOST_DEVICE bool is_in_flat_area(Image const& image, point place) {
  neighbourhood const around{place, image.size};
  auto const own = image.pixel(place);
  int equal = around.edges();
  return around.any([&](point next) { return image.pixel(next) == own && ++equal == around.flat; });
}

/// Whether the pixel is anti-aliasing in `image`.
template <class Image>
PXCMP_HOST_DEVICE bool is_anti_aliased(Image const& image, Image const& other, point place) {
  neighbourhood const around{place, image.size};
  auto const centre = image.pixel(place);
  auto const own = image.brightness(centre);
  auto least = own;
  auto most = own;
  point darkest;
  point brightest;
  int equal = around.edges();
  bool const is_flat = around.any([&](point next) {
    auto const pixel = image.pixel(next);
    auto const level = pixel == centre ? own : image.brightness(pixel);
    if (level < least) {
      least = level;
      darkest = next;
    } else if (level > most) {
      most = level;
      brightest = next;
    }
    return level == own && ++equal == around.flat;
  });
  if (is_flat || least == own || most == own) return false;
  return (is_in_flat_area(image, darkest) && is_in_flat_area(other, darkest)) ||
         (is_in_flat_area(image, brightest) && is_in_flat_area(other, brightest));
}

}  // namespace pxcmp
