#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pxcmp {

/// The base of everything that pxcmp throws. Two images that differ are a result, not an error.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file cannot be read or written. `what()` is "FILE: cause".
class file_error : public error {
 public:
  file_error(std::string_view file, std::string_view cause)
      : error{std::string{file}.append(": ").append(cause)},
        cause_start_{file.size() + 2},
        cause_size_{cause.size()} {}

  /// `what()` without the file's name.
  [[nodiscard]] std::string_view cause() const { return {what() + cause_start_, cause_size_}; }

 private:
  std::size_t cause_start_;
  std::size_t cause_size_;
};

/// An option or a view makes no sense, in itself or for these images.
class usage_error : public error {
 public:
  using error::error;
};

/// The GPU that was asked for is missing, or it failed.
class device_error : public error {
 public:
  using error::error;
};

}  // namespace pxcmp
