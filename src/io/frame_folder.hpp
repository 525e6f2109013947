#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace pxcmp::io {

/// The names in a folder that are not hidden, in natural order: f9 comes before f10.
/// @throws file_error
[[nodiscard]] std::vector<std::string> list_naturally(std::string const& folder);

/// The frames of the images in `folder`, each opened as `request` says. Other files and
/// inner folders are passed over. The frames have no times.
[[nodiscard]] std::unique_ptr<source> open_frame_folder(std::string const& folder,
                                                        open_request const& request);

}  // namespace pxcmp::io
