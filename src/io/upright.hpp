#pragma once

#include <memory>
#include <utility>

#include "io/source.hpp"

namespace pxcmp::io {

[[nodiscard]] constexpr bool swaps_axes(int orientation) { return orientation >= 5; }

/// The header of a frame once its orientation has been applied.
[[nodiscard]] inline frame_header upright_header(frame_header header) {
  if (swaps_axes(header.orientation)) std::swap(header.size.width, header.size.height);
  header.orientation = 1;
  return header;
}

/// Applies each frame's orientation. A turned frame is held whole; the others pass straight
/// through. Frames that need turning must be in host memory and have no subsampled plane.
[[nodiscard]] std::unique_ptr<source> upright(std::unique_ptr<source> stored,
                                              open_request const& request);

}  // namespace pxcmp::io
