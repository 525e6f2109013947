#pragma once

#include <cstddef>
#include <span>

#include "io/source.hpp"

namespace pxcmp::io {

/// What `cv::imdecode` makes of `bytes` with `IMREAD_UNCHANGED`, as a frame that owns its pixels.
/// It prints and changes OpenCV's global settings, and so is for a decoder host.
/// @throws file_error if it fails, or if the image is over the request's limit.
[[nodiscard]] frame imdecode(std::span<std::byte const> bytes, open_request const& request);

}  // namespace pxcmp::io
