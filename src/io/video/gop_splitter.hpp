#pragma once

#include <memory>

#include "io/gops.hpp"
#include "io/source.hpp"

namespace pxcmp::io::video {

/// Reads a seekable file of H.264 or HEVC as GOPs.
/// @throws cannot_split, file_error
[[nodiscard]] std::unique_ptr<gop_reader> split_into_gops(open_request const& request);

}  // namespace pxcmp::io::video
