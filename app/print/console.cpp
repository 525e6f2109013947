#include "print/console.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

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

}  // namespace pxcmp::app
