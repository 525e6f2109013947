#pragma once

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include <unistd.h>

namespace pxcmp {

/// The system's words for an `errno` value.
[[nodiscard]] inline std::string system_cause(int number = errno) {
  return std::generic_category().message(number);
}

/// Owns a POSIX file descriptor, or holds -1.
class file_descriptor {
 public:
  explicit file_descriptor(int number = -1) : number_{number} {}
  file_descriptor(file_descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  file_descriptor& operator=(file_descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~file_descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

}  // namespace pxcmp
