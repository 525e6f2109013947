#pragma once

#include <cstddef>
#include <vector>

#include "core/strip.hpp"
#include "pxcmp/image_view.hpp"

namespace pxcmp::write {

/// The entry point of the module "tiff_writer": the bytes of a deflated TIFF. `image` is one plane
/// of `format`, which is grey or RGB, with or without alpha.
/// @throws error
using tiff_encoder = std::vector<std::byte>(frame const& image, pixel_format format);

}  // namespace pxcmp::write
