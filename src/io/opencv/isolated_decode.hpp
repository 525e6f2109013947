#pragma once

#include <cstddef>
#include <span>

#include "io/source.hpp"

namespace pxcmp::io {

/// What `cv::imdecode` makes of `bytes` with `IMREAD_UNCHANGED`, as a frame that owns its pixels.
///
/// It runs in a child process. OpenCV and its codecs print to standard error, which threads cannot
/// silence one by one, and some abort on damaged input.
/// @throws file_error if that fails, or if the image is over the request's limit.
[[nodiscard]] frame isolated_decode(std::span<std::byte const> bytes, open_request const& request);

}  // namespace pxcmp::io
