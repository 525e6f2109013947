#pragma once

#include "io/source.hpp"

namespace pxcmp::io {

/// Reads JPEG as grey, RGB or CMYK. Every later picture in the file but a preview is a further
/// frame: those of Motion JPEG, other views, and maps of gain or depth.
[[nodiscard]] std::unique_ptr<source> open_jpeg(open_request const& request);

}  // namespace pxcmp::io
