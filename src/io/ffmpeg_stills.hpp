#pragma once

#include "io/source.hpp"

namespace pxcmp::io {

/// Readies a file for FFmpeg if it is one of the stills that only FFmpeg reads. Its decoders take
/// such a file in one piece, and do not say what they leave out.
/// @throws file_error if images or samples would be lost, rescaled or made up.
[[nodiscard]] std::unique_ptr<source> open_ffmpeg_still(open_request const& request);

}  // namespace pxcmp::io
