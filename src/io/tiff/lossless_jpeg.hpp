// JPEG's lossless process (ITU-T T.81, annex H), in which most DNG files are coded. libjpeg-turbo
// lacks it before version 3.
#pragma once

#include <cstdint>
#include <vector>

#include "io/input_file.hpp"

namespace pxcmp::io::tiff {

/// Whether the bytes from `start` to `end` are a JPEG with the frame header of this process.
[[nodiscard]] bool is_lossless_jpeg(input_file& file, std::uint64_t start, std::uint64_t end);

/// The first `count` samples of that JPEG, row by row with its components interleaved. DNG lets a
/// JPEG have any shape that holds a strip's or tile's samples.
/// @throws file_error
[[nodiscard]] std::vector<std::uint16_t> decode_lossless_jpeg(input_file& file, std::uint64_t start,
                                                              std::uint64_t end, std::size_t count);

}  // namespace pxcmp::io::tiff
