#pragma once

#include <cstddef>
#include <span>

#include "core/strip.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io::heif {

struct coded_picture {
  /// The contents of the codec's configuration box.
  std::span<std::byte const> settings;
  std::span<std::byte const> data;
  /// What the container says, which bounds what the decoder may allocate.
  extent size;
};

/// The entry point of the module `hevc_decoder`, which spares AVIF the wait for FFmpeg. Gives the
/// picture's own planes, each with one sample to a pixel.
/// @throws file_error unless the data decodes cleanly to exactly one picture.
using hevc_decoder = frame(coded_picture const&, input_file const&, int threads);

}  // namespace pxcmp::io::heif
