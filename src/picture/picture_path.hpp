// What may happen at the path of a picture.
#pragma once

#include <string>

#include "pxcmp/picture.hpp"

namespace pxcmp::picture {

/// @throws file_error if no picture can or may be written there for these inputs.
void check_path(picture_options const& showing, std::vector<std::string> const& inputs);

/// @throws file_error
void make_folders_for(std::string const& path);

/// Removes the file only if it bears the tag.
/// @throws file_error if it does, and stays.
void remove_stale_picture(std::string const& path);

}  // namespace pxcmp::picture
