#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/core.h>
#include <libdeflate.h>

#include "io/parts/byte_reader.hpp"

namespace pxcmp::io {

/// Stands in a tag for settings that are compared as bytes, and not understood.
class checksum {
 public:
  void add(std::string_view bytes) {
    crc_ = libdeflate_crc32(crc_, bytes.data(), bytes.size());
    is_empty_ = false;
  }

  void add(input_file& file, std::uint64_t start, std::uint64_t end) {
    constexpr std::uint64_t piece_bytes = 1 << 16;
    for (byte_reader in{file, start}; in.position() < end;) {
      add(in.text(std::min(end - in.position(), piece_bytes)));
    }
  }

  [[nodiscard]] bool empty() const { return is_empty_; }
  [[nodiscard]] std::string text() const { return fmt::format("with checksum {:08x}", crc_); }

 private:
  std::uint32_t crc_ = 0;
  bool is_empty_ = true;
};

}  // namespace pxcmp::io
