#pragma once

#include "io/source.hpp"

namespace pxcmp::io {

/// Reads PNG and APNG. A default image that is no part of the animation is a frame before it, and
/// PNGs that directly follow one another, as from `ffmpeg -f image2pipe`, are further frames.
[[nodiscard]] std::unique_ptr<source> open_png(open_request const& request);

/// The upright header of a still PNG, if `twin` holds the same bytes and all that can be checked
/// without decoding is sound: IHDR, the order of the chunks and every CRC. Otherwise nothing.
[[nodiscard]] std::optional<frame_header> identical_png(open_request const& request,
                                                        input_file& twin);

}  // namespace pxcmp::io
