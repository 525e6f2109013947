#pragma once

#include <cstdint>
#include <cstring>

#include "core/byte_buffer.hpp"

struct jpeg_decompress_struct;

namespace pxcmp::io::jpeg {

/// Reads bits, the highest first. It checks no bounds, and is copied so as to live in registers.
struct bit_reader {
  /// The next bits, at the top. `count` of them have been taken from before `next`.
  std::uint64_t bits = 0;
  unsigned count = 0;
  std::byte const* next = nullptr;

  /// Makes at least 56 bits ready, with no branch.
  void refill() {
    std::uint64_t word = 0;
    std::memcpy(&word, next, sizeof word);
    bits |= __builtin_bswap64(word) >> count;
    next += (63 - count) / 8;
    count |= 56;
  }

  /// Takes up to 32 bits that are ready.
  std::uint32_t take(unsigned length) {
    auto const value = bits >> 1 >> (63 - length);
    bits <<= length;
    count -= length;
    return value;
  }
};

/// The coded data between two markers, with the stuffing removed ahead of the reader.
class scan_bits {
 public:
  explicit scan_bits(jpeg_decompress_struct& jpeg);

  /// Begins at the source's next byte.
  void restart();

  /// A reader that can take a whole MCU and stay in the buffer.
  [[nodiscard]] bit_reader borrow() {
    if (!at_marker_ && end_ - reader_.next < max_mcu_bytes) top_up();
    return reader_;
  }

  /// Returns false if the reader has taken more bits than the data holds.
  [[nodiscard]] bool give_back(bit_reader reader) {
    reader_ = reader;
    return (reader.next - end_) * 8 <= static_cast<std::ptrdiff_t>(reader.count);
  }

 private:
  /// Ten blocks of 64 coefficients of up to 32 bits, and what the reader loads ahead.
  static constexpr std::ptrdiff_t max_mcu_bytes = 10 * 64 * 4 + 16;

  void top_up();
  int next_byte();

  jpeg_decompress_struct* jpeg_;
  byte_buffer buffer_;
  std::byte* end_ = nullptr;
  bool at_marker_ = false;
  bit_reader reader_;
};

}  // namespace pxcmp::io::jpeg
