// The boxes that describe a picture, which an item and a track have alike.
#pragma once

#include <vector>

#include "core/strip.hpp"
#include "io/parts/boxes.hpp"

namespace pxcmp::io::heif {

/// Whether they describe the alpha of another picture.
[[nodiscard]] bool is_alpha(std::vector<box> const& properties, input_file& file);

/// The EXIF orientation that their rotations and mirrorings add up to.
[[nodiscard]] int orientation_of(std::vector<box> const& properties, input_file& file);

/// Sets the colour space and pixel aspect that they state, which outrank the codec's.
void read_tags(std::vector<box> const& properties, input_file& file, frame_header& header);

/// Makes a decoded picture a frame: crops it, readies it for turning, and names planes that hold
/// RGB as such.
[[nodiscard]] frame finished(frame picture, std::vector<box> const& properties, int orientation,
                             input_file& file);

}  // namespace pxcmp::io::heif
