#pragma once

#include <string>
#include <string_view>

namespace pxcmp::app {

/// Writes a line to standard output at once, with no buffer in between.
/// @throws file_error if it cannot, as on a full disk.
void print_line(std::string line);

/// Writes "pxcmp: message" to standard error, as one line.
void print_error(std::string_view message);

/// `text` with control characters and bytes that are not UTF-8 escaped, so that a file name cannot
/// break a line, reorder it or drive the terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// The same for a line of valid JSON, whose value stays as it is.
[[nodiscard]] std::string printable_json(std::string_view line);

}  // namespace pxcmp::app
