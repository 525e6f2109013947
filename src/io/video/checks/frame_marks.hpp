// Where part of a frame is missing, FFmpeg's decoders for H.264, HEVC and MPEG-4 return no error,
// and with threads no flag either. So each block of a new frame is marked before it is decoded
// into. A mark that is still there afterwards is a block that no data covered.
#pragma once

#include "io/ffmpeg/handles.hpp"

namespace pxcmp::io::video {

[[nodiscard]] constexpr bool needs_marks(AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_MPEG4;
}

/// Call this before such a decoder is opened. It then leaves cropping to its user.
void prepare_for_marks(AVCodecContext& codec);

void mark_blocks(AVCodecID codec, AVFrame& picture);

/// For a marked frame, once it is decoded.
[[nodiscard]] bool is_incomplete(AVFrame const& picture);

}  // namespace pxcmp::io::video
