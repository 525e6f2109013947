// Reading an image into memory, and writing one.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "pxcmp/error.hpp"
#include "pxcmp/image_view.hpp"
#include "pxcmp/options.hpp"

namespace pxcmp {

/// Interleaved samples in host memory, from the top row down, with no padding.
struct image {
  extent size;
  pixel_format format;
  /// The file's name for each channel, such as "R" or "N.x". A view knows them only by position.
  std::vector<std::string> channel_names;
  std::vector<std::byte> samples;

  [[nodiscard]] image_view view() const {
    return {samples.data(), size, format, 0, memory_space::host};
  }
};

/// The samples of a file with one frame. Of several, choose one with `skip` and `frames = 1`.
///
/// They keep their type, or get the narrowest that holds all channels. An image's odd depths are
/// widened to 8 or 16 bits, as a comparison does it. YUV stays YUV, with chroma for every pixel.
/// @throws file_error, usage_error
[[nodiscard]] image read_image(std::string const& path, read_options const& reading = {});

/// Writes a view of host memory, whole or not at all, in the format that the extension names.
/// @throws file_error, also if that format would lose anything; usage_error for a bad view.
void write_image(std::string const& path, image_view const& view);

}  // namespace pxcmp
