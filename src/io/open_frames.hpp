// Opening whatever can give frames: a file, a pipe, a folder of images or a camera.
#pragma once

#include <memory>
#include <string>

#include "io/source.hpp"

namespace pxcmp::io {

enum class input_kind : std::uint8_t {
  file,  ///< Or a pipe, or nothing that exists.
  folder,
  camera,  ///< A Video4Linux device.
};

[[nodiscard]] input_kind kind_of(std::string const& name);

/// What a name stands for.
struct frame_input {
  std::string name;
  input_kind kind;
  /// How to read it. Only a file has a `file`.
  open_request request;

  /// Opens a file, but reads nothing yet.
  /// @throws file_error, as does `open`.
  frame_input(std::string given_name, open_request how, input_file::waiter wait = {});

  [[nodiscard]] std::unique_ptr<source> open() const;

  /// Whether the next frame may be long in coming.
  [[nodiscard]] bool is_live() const {
    return kind == input_kind::camera || (request.file && !request.file->seekable());
  }
};

/// The entry point of the module that reads cameras, and video files as OpenCV sees them.
using capture_opener = std::unique_ptr<source>(std::string const& name, open_request const&);

}  // namespace pxcmp::io
