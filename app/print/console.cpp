#include "print/console.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include <fmt/core.h>

#include "pxcmp/error.hpp"

namespace pxcmp::app {

void print_line(std::string line) {
  line += '\n';
  if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size()) {
    throw file_error{"standard output", std::generic_category().message(errno)};
  }
}

void print_error(std::string_view message) {
  std::fputs(("pxcmp: " + printable(message) + '\n').c_str(), stderr);
}

std::string printable(std::string_view text) {
  std::string shown;
  for (char const letter : text) {
    auto const code = static_cast<unsigned char>(letter);
    if (letter == '\n') {
      shown += "\\n";
    } else if (code < ' ' || code == 0x7f) {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += letter;
    }
  }
  return shown;
}

}  // namespace pxcmp::app
