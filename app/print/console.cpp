#include "print/console.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <unistd.h>

#include "pxcmp/error.hpp"

namespace pxcmp::app {
namespace {

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    auto const count = write(descriptor, text.data(), text.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) text.remove_prefix(count);
  }
  return true;
}

}  // namespace

void print_line(std::string line) {
  line += '\n';
  if (!write_all(STDOUT_FILENO, line)) {
    throw file_error{"standard output", std::generic_category().message(errno)};
  }
}

void print_error(std::string_view message) {
  write_all(STDERR_FILENO, "pxcmp: " + printable(message) + '\n');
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
