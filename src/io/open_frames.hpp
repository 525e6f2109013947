// Opening whatever can give frames: a file, a pipe, a folder of images or a camera.
#pragma once

#include <memory>
#include <string>

#include "io/source.hpp"

namespace pxcmp::io {

/// Whether `name` is a Video4Linux device.
[[nodiscard]] bool is_camera(std::string const& name);

/// The file for `open_frames`. A folder or a camera gives one with that name and no bytes.
/// @throws file_error
[[nodiscard]] std::shared_ptr<input_file> open_input(std::string const& name,
                                                     input_file::waiter wait = {});

/// As `open_source`, for folders and cameras too.
[[nodiscard]] std::unique_ptr<source> open_frames(open_request const& request);

}  // namespace pxcmp::io
