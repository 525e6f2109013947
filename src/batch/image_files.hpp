// Telling the images and videos in a folder from its other files.
#pragma once

#include <string>
#include <string_view>

#include "pxcmp/options.hpp"

namespace pxcmp::batch {

/// Whether the name ends, in any case, as that of an image or a video usually does.
[[nodiscard]] bool is_named_as_image(std::string_view name);

/// False only for content that is plainly something else. A file that is damaged or cannot be read
/// may well be an image, and must not go unreported.
[[nodiscard]] bool may_be_image(std::string const& file, read_options const& reading);

}  // namespace pxcmp::batch
