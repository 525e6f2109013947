#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "core/byte_buffer.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io::png {

inline constexpr std::string_view signature = "\x89PNG\r\n\x1a\n";

[[nodiscard]] constexpr std::uint32_t big_endian(std::span<std::byte const> bytes) {
  std::uint32_t value = 0;
  for (auto const byte : bytes) value = value << 8 | static_cast<std::uint32_t>(byte);
  return value;
}

/// A chunk's four letters, read as a big-endian number.
[[nodiscard]] constexpr std::uint32_t tag(std::string_view name) {
  std::uint32_t value = 0;
  for (auto const letter : name) value = value << 8 | static_cast<std::uint8_t>(letter);
  return value;
}

struct chunk {
  static constexpr std::size_t header_bytes = 8;
  static constexpr std::size_t crc_bytes = 4;

  std::uint32_t type = 0;
  std::uint32_t length = 0;
  /// Where the contents start in the file.
  std::uint64_t offset = 0;

  [[nodiscard]] static chunk parse(std::span<std::byte const> header, std::uint64_t position) {
    return {big_endian(header.subspan(4, 4)), big_endian(header.first(4)), position + header_bytes};
  }
  [[nodiscard]] std::uint64_t end() const { return offset + length + crc_bytes; }
  [[nodiscard]] std::string name() const;
};

/// Walks the chunks of one PNG, checking their order and every CRC.
class chunk_stream {
 public:
  /// Sees each block of the file as it is read, with its position.
  using observer = std::function<void(std::uint64_t, std::span<std::byte const>)>;

  /// Checks the signature at `start` and enters IHDR.
  chunk_stream(input_file& file, std::uint64_t start, observer watch = {});

  [[nodiscard]] input_file& file() const { return *file_; }
  [[nodiscard]] chunk const& current() const { return current_; }
  /// How much of the current chunk's contents is unread.
  [[nodiscard]] std::uint32_t left() const { return left_; }

  /// Checks the rest of the current chunk and enters the next.
  void advance();
  /// Checks all chunks through IEND, and returns the position after it.
  std::uint64_t finish();

  /// Fills `out` from the current chunk, which is an error if that is too short.
  void read(std::span<std::byte> out);
  /// All unread contents, valid until the next call. The length must lie within the bounds.
  [[nodiscard]] std::span<std::byte const> contents(std::uint32_t least, std::uint32_t most);

  /// Checks the current chunk's CRC now, though its end is still to be read.
  void check_ahead();

  /// Reports "the NAME chunk `problem`".
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  std::span<std::byte const> take(std::size_t most);
  void take_exactly(std::span<std::byte> out);
  void enter();
  void leave();
  void check_order(std::uint32_t previous);
  void check_crc(std::uint32_t computed, std::span<std::byte const> stored) const;

  input_file* file_;
  observer watch_;
  byte_buffer window_;
  std::span<std::byte const> unread_;
  /// The file position of `unread_`.
  std::uint64_t position_;
  byte_buffer contents_;

  chunk current_;
  std::uint32_t left_ = 0;
  std::uint32_t crc_ = 0;
  bool checked_ahead_ = false;
  /// A bit for each of the chunks that have a fixed order.
  unsigned seen_ = 0;
};

}  // namespace pxcmp::io::png
