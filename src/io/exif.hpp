#pragma once

#include <cstddef>
#include <span>

namespace pxcmp::io {

/// The orientation, 1 to 8, in an EXIF block with or without its "Exif\0\0" prefix.
/// A block with no valid orientation gives 1, as it does in image viewers.
[[nodiscard]] int exif_orientation(std::span<std::byte const> exif);

}  // namespace pxcmp::io
