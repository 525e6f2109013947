#pragma once

#include <string>
#include <vector>

#include "core/strip.hpp"
#include "pxcmp/image_view.hpp"

namespace pxcmp::write {

/// The entry point of the module "opencv_writer": the bytes of a file with this extension, with no
/// lossy compression. Colour must be in BGR order.
/// @throws error with OpenCV's cause.
using opencv_encoder = std::vector<unsigned char>(std::string const& extension, frame const& image,
                                                  pixel_format format);

}  // namespace pxcmp::write
