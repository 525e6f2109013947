#pragma once

#include <span>
#include <string>

#include "io/input_file.hpp"

namespace pxcmp::report {

/// Enough of a file to tell whether it is an earlier report, and so may be replaced.
/// @throws file_error
inline std::string start_of(std::string const& file) {
  constexpr std::size_t most_bytes = 4096;
  std::string start(most_bytes, '\0');
  start.resize(io::input_file{file}.read(0, std::as_writable_bytes(std::span{start})));
  return start;
}

}  // namespace pxcmp::report
