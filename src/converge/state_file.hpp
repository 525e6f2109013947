#pragma once

#include <memory>
#include <string>

#include "core/strip.hpp"
#include "io/input_file.hpp"
#include "pxcmp/options.hpp"

namespace pxcmp {

/// A file that holds one state, checked to its end.
struct state_file {
  /// It stays open, so its bytes outlast its name.
  std::shared_ptr<io::input_file> file;
  frame image;
  /// As `io::source::description`.
  std::string description;

  /// @throws file_error, also if there is more than one frame.
  state_file(std::shared_ptr<io::input_file> opened, read_options const& reading, int threads);
};

}  // namespace pxcmp
