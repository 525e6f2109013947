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

/// How a pixel's brightness lies among that of its neighbours, each of which is known by a `Mark`.
template <class Mark>
struct slope {
  float own = 0;
  /// The neighbours that are as bright.
  int equal = 0;
  float least = own;
  float most = own;
  /// The first of each.
  Mark darkest{};
  Mark brightest{};

  PXCMP_HOST_DEVICE void add(float level, Mark mark) {
    darkest = level < least ? mark : darkest;
    least = level < least ? level : least;
    brightest = level > most ? mark : brightest;
    most = level > most ? level : most;
    equal += level == own ? 1 : 0;
  }

  [[nodiscard]] PXCMP_HOST_DEVICE bool is_level() const { return equal >= neighbourhood::flat; }
  [[nodiscard]] PXCMP_HOST_DEVICE bool is_slope() const {
    return !is_level() && least != own && most != own;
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
  slope<point> levels{image.brightness(centre), around.edges()};
  around.any([&](point next) {
    auto const pixel = image.pixel(next);
    levels.add(pixel == centre ? levels.own : image.brightness(pixel), next);
    return levels.is_level();
  });
  auto const is_flat_in_both = [&](point at) {
    return is_in_flat_area(image, at) && is_in_flat_area(other, at);
  };
  return levels.is_slope() &&
         (is_flat_in_both(levels.darkest) || is_flat_in_both(levels.brightest));
}

}  // namespace pxcmp
