#pragma once

#include <string>
#include <string_view>

#include "pxcmp/result_text.hpp"

namespace pxcmp::app {

/// Writes a line to standard output at once, with no buffer in between.
/// @throws file_error if it cannot, as on a full disk.
void print_line(std::string line);

/// Writes "pxcmp: message" to standard error, as one line.
void print_error(std::string_view message);

}  // namespace pxcmp::app
