#include "print/progress_line.hpp"

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

#include <sys/ioctl.h>
#include <unistd.h>

#include "print/console.hpp"

namespace pxcmp::app {
namespace {

constexpr std::chrono::milliseconds interval{100};
constexpr char const* erase_line = "\r\x1b[K";

std::string_view variable(char const* name) {
  char const* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::size_t terminal_columns() {
  constexpr std::size_t usual = 80;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : usual;
}

/// At most `bytes` of UTF-8, in whole characters.
std::string start_of(std::string const& text, std::size_t bytes) {
  while (bytes > 0 && bytes < text.size() && (text[bytes] & 0xc0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

}  // namespace

progress_line::progress_line(bool wanted)
    : enabled_{wanted && isatty(STDERR_FILENO) != 0 && variable("NO_COLOR").empty() &&
               variable("TERM") != "dumb"},
      next_update_{clock::now() + interval} {}

void progress_line::clear() {
  if (std::exchange(showing_, false)) std::fputs(erase_line, stderr);
}

void progress_line::show(std::string const& text) {
  // A line that wrapped could not be erased. The cursor goes back to the start, so that a child's
  // output overwrites the line and does not trail it.
  auto const line = erase_line + start_of(printable(text), terminal_columns() - 1) + '\r';
  std::fputs(line.c_str(), stderr);
  showing_ = true;
  next_update_ = clock::now() + interval;
}

}  // namespace pxcmp::app
