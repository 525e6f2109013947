#pragma once

#include <optional>

#include "core/strip.hpp"
#include "io/ffmpeg/handles.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io::ffmpeg {

/// False for a Bayer mosaic, for example.
[[nodiscard]] bool has_plain_samples(AVPixelFormat format_id);

/// How samples in this format lie in memory; nothing if they must be unpacked first.
/// Planes are in FFmpeg's order, except that packed 4:2:2 is described as two planes.
[[nodiscard]] std::optional<pixel_layout> layout_in_place(AVPixelFormat format);

/// A decoded picture in host memory as a frame that owns its pixels, with its size, layout and YUV
/// coding set. Only palettes, bit fields and foreign byte orders are unpacked.
/// @throws file_error, naming `file`, for a format with no plain samples, such as a Bayer mosaic.
[[nodiscard]] frame to_frame(handle<AVFrame> picture, input_file const& file);

}  // namespace pxcmp::io::ffmpeg
