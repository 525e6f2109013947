#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/byte_buffer.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io {

/// Reads a file from front to back in small steps. Reading past its end reports it as cut short.
class byte_reader {
 public:
  explicit byte_reader(input_file& file, std::uint64_t position = 0)
      : file_{file}, end_position_{position} {}

  [[nodiscard]] input_file& file() const { return file_; }
  [[nodiscard]] std::uint64_t position() const { return end_position_ - (end_ - next_); }
  void seek(std::uint64_t position);
  void skip(std::uint64_t count) { seek(position() + count); }

  /// The next byte, left unread; -1 at the end.
  [[nodiscard]] int peek() { return next_ != end_ || refill(1) ? *next_ : -1; }
  std::uint8_t byte() { return *take(1); }

  /// The next `count` bytes, valid until the next call. Meant for up to some 100 KB.
  std::uint8_t const* take(std::size_t count) {
    if (static_cast<std::size_t>(end_ - next_) < count && !refill(count)) file_.fail_cut_short();
    next_ += count;
    return next_ - count;
  }
  std::string_view text(std::size_t count) {
    return {reinterpret_cast<char const*>(take(count)), count};
  }

  /// Whether `expected` comes next. It is left unread.
  [[nodiscard]] bool next_is(std::string_view expected);

  /// All that is buffered, at least `count` bytes, left unread: for loops that cannot afford
  /// `take`.
  [[nodiscard]] std::span<std::uint8_t const> window(std::size_t count);

  /// An unsigned number of up to 4 bytes.
  std::uint32_t little(int bytes);
  std::uint32_t big(int bytes) { return static_cast<std::uint32_t>(big_long(bytes)); }
  /// The same for up to 8.
  std::uint64_t big_long(int bytes);

 private:
  bool refill(std::size_t count);

  input_file& file_;
  byte_buffer buffer_;
  std::uint8_t const* next_ = nullptr;
  std::uint8_t const* end_ = nullptr;
  std::uint64_t end_position_;
};

/// Fails unless the file holds `count` items of `bytes` each from `offset` on. Checking a header's
/// claim like this, before allocating for it, keeps a tiny file from costing much.
void require_bytes(input_file& file, std::uint64_t offset, std::uint64_t count,
                   std::uint64_t bytes = 1);

}  // namespace pxcmp::io
