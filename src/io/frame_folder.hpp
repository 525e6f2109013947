#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace pxcmp::io {

/// The names in a folder that are not hidden, in natural order: f9 comes before f10.
/// @throws file_error
[[nodiscard]] std::vector<std::string> list_naturally(std::string const& folder);

/// The frames of the images in the folder that the request's file is named after. Other files and
/// inner folders are passed over. The frames have no times.
[[nodiscard]] std::unique_ptr<source> open_frame_folder(open_request const& request);

}  // namespace pxcmp::io
