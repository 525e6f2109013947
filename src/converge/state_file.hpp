#pragma once

#include <memory>
#include <string>

#include "core/strip.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "pxcmp/options.hpp"

namespace pxcmp {

/// A file that holds one state, checked to its end.
struct state_file {
  /// It stays open, so its bytes outlast its name.
  std::shared_ptr<io::input_file> file;
  frame image;
  /// That in which it was read. Null for video.
  io::file_format const* format = nullptr;

  /// @throws file_error, also if there is more than one frame.
  state_file(std::shared_ptr<io::input_file> opened, read_options const& reading, int threads);

  /// An extension that makes a program write the content's format: the file's own, if that does.
  /// @throws file_error if none is known.
  [[nodiscard]] std::string fitting_extension() const;
};

}  // namespace pxcmp
