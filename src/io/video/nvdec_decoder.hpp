#pragma once

#include <memory>

#include "io/video/gop_decoding.hpp"

namespace pxcmp::io::video {

/// @throws device_error if that GPU has none for such video.
[[nodiscard]] int count_nvdec_engines(stream_coding const& coding, int device);

/// One NVDEC session. `coding` must outlive it. Whatever it cannot decode is a `device_error`,
/// damage included, so that the CPU's decoder has the last word.
[[nodiscard]] std::unique_ptr<gop_decoder> make_nvdec_decoder(stream_coding const& coding,
                                                              int device);

}  // namespace pxcmp::io::video
