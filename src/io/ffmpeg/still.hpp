#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "io/ffmpeg/handles.hpp"
#include "io/input_file.hpp"
#include "pxcmp/geometry.hpp"

namespace pxcmp::io::ffmpeg {

/// A picture that is one packet.
struct coded_still {
  AVCodecID codec = AV_CODEC_ID_NONE;
  std::span<std::byte const> extradata;
  std::span<std::byte const> packet;
  /// What its container says, which bounds what the decoder may allocate.
  extent size;
};

/// @throws file_error unless the packet decodes cleanly to exactly one picture.
[[nodiscard]] handle<AVFrame> decode_still(coded_still const& still, input_file const& file,
                                           int threads);

}  // namespace pxcmp::io::ffmpeg
