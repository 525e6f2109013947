#pragma once

#include "io/source.hpp"

namespace pxcmp::io {

/// Reads JPEG as grey, RGB or CMYK. Images of one size that directly follow one another are Motion
/// JPEG, and so frames. Whatever else follows the image, such as a camera's preview, is ignored.
[[nodiscard]] std::unique_ptr<source> open_jpeg(open_request const& request);

}  // namespace pxcmp::io
