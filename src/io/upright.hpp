#pragma once

#include <memory>

#include "io/source.hpp"

namespace pxcmp::io {

/// Applies each frame's orientation. A turned frame is held whole; the others pass straight
/// through. Frames that need turning must be in host memory and have no subsampled plane.
[[nodiscard]] std::unique_ptr<source> upright(std::unique_ptr<source> stored);

}  // namespace pxcmp::io
