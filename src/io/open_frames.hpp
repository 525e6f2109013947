// Opening whatever can give frames: a file, a pipe, a folder of images or a camera.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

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

/// Opens both. If one lacks `--raw`, the message gives a value that fits the other.
/// @throws usage_error for an option that applies to neither.
[[nodiscard]] std::array<std::unique_ptr<source>, 2> open_pair(frame_input const& a,
                                                               frame_input const& b);

/// `reading` without a `raw` or `axes` that applies to none of these inputs, by their names.
[[nodiscard]] read_options without_unused(read_options reading,
                                          std::vector<std::string> const& names);

/// The same for a pair. Where each side has a `raw` of its own, that is for its file alone.
[[nodiscard]] pair_read_options without_unused(pair_read_options const& reading,
                                               std::string const& a, std::string const& b);

/// @throws usage_error if `without_unused` would leave something out.
void refuse_unused(read_options const& reading, std::vector<std::string> const& names);

/// The entry point of the module that reads cameras, and video files as OpenCV sees them.
using capture_opener = std::unique_ptr<source>(std::string const& name, open_request const&);

}  // namespace pxcmp::io
