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

/// Gives the picture's own planes, each with one sample to a pixel.
/// @throws file_error unless the data decodes cleanly to exactly one picture.
using picture_decoder = frame(coded_picture const&, input_file const&, int threads);

/// HEVC's is the entry point of the module `hevc_decoder`, so that AVIF does not wait for FFmpeg.
[[nodiscard]] frame decode_av1(coded_picture const& coded, input_file const& file, int threads);

}  // namespace pxcmp::io::heif
