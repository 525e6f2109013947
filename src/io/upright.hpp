#pragma once

#include <memory>
#include <utility>

#include "io/source.hpp"

namespace pxcmp::io {

[[nodiscard]] constexpr bool swaps_axes(int orientation) { return orientation >= 5; }

/// The header of a frame once its orientation has been applied.
[[nodiscard]] inline frame_header upright_header(frame_header header) {
  if (swaps_axes(header.orientation)) {
    std::swap(header.size.width, header.size.height);
    for (auto& plane : header.layout.planes) std::swap(plane.shift_x, plane.shift_y);
    if (auto& aspect = header.tags.pixel_aspect) *aspect = 1 / *aspect;
  }
  header.orientation = 1;
  return header;
}

/// Applies each frame's orientation. A turned frame is held whole; the others pass straight
/// through. Frames that need turning must be in host memory.
[[nodiscard]] std::unique_ptr<source> upright(std::unique_ptr<source> stored,
                                              open_request const& request);

/// Turns two videos as a player would, unless that is the same for both: then their stored frames
/// compare as well, and much sooner. A still is always upright already.
/// @throws file_error if one would have to be turned by other than right angles.
void turn_alike(std::unique_ptr<source>& a, open_request const& request_a,
                std::unique_ptr<source>& b, open_request const& request_b);

}  // namespace pxcmp::io
