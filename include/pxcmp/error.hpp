#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pxcmp {

enum class error_kind : std::uint8_t {
  other,
  file,
  usage,
  device,
  memory,
  decoder,  ///< A decoder crashed or hung. That is a fault in it, whatever the file holds.
};

/// The base of everything that pxcmp throws. Two images that differ are a result, not an error.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  /// `what()` is "PATH: cause".
  error(std::string_view path, std::string_view cause)
      : std::runtime_error{std::string{path}.append(": ").append(cause)},
        path_size_{path.size()},
        cause_start_{path.size() + 2} {}

  /// The file that it concerns. Empty if there is none.
  [[nodiscard]] std::string_view path() const { return {what(), path_size_}; }
  /// `what()` without the path.
  [[nodiscard]] std::string_view cause() const { return what() + cause_start_; }
  [[nodiscard]] virtual error_kind kind() const { return error_kind::other; }

 private:
  std::size_t path_size_ = 0;
  std::size_t cause_start_ = 0;
};

/// A file cannot be read or written.
class file_error : public error {
 public:
  file_error(std::string_view file, std::string_view cause) : error{file, cause} {}
  [[nodiscard]] error_kind kind() const override { return error_kind::file; }
};

/// An option or a view makes no sense, in itself or for these images.
class usage_error : public error {
 public:
  using error::error;
  [[nodiscard]] error_kind kind() const override { return error_kind::usage; }
};

/// An option is sound, but does not suit these images, as with a mask of another size.
class unsuited_option : public usage_error {
 public:
  using usage_error::usage_error;
};

/// Returns what `work` returns. An `unsuited_option` from it that has no path gets `file`.
template <class Work>
auto blaming(std::string_view file, Work&& work) {
  try {
    return work();
  } catch (unsuited_option const& failure) {
    if (!failure.path().empty()) throw;
    throw unsuited_option{file, failure.cause()};
  }
}

/// The GPU that was asked for is missing, or it failed.
class device_error : public error {
 public:
  using error::error;
  [[nodiscard]] error_kind kind() const override { return error_kind::device; }
};

}  // namespace pxcmp
