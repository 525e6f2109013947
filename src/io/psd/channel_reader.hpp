#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "io/parts/byte_reader.hpp"
#include "io/psd/document.hpp"

namespace pxcmp::io::psd {

/// The rows of one channel, from the top down, as they are stored but for their compression.
class channel_reader {
 public:
  /// Readers for the `count` channels of this size that share `bytes`.
  /// @throws file_error if the bytes cannot hold them.
  [[nodiscard]] static std::vector<channel_reader> open(open_request const& request,
                                                        document const& from, byte_range bytes,
                                                        extent size, int count);

  /// Valid until the next call.
  [[nodiscard]] std::uint8_t const* next_row();

  /// Where the channel's stored bytes end.
  [[nodiscard]] std::uint64_t end() const { return end_; }

 private:
  channel_reader(input_file& file, std::size_t row_bytes) : in_{file}, row_bytes_{row_bytes} {}

  byte_reader in_;
  std::size_t row_bytes_;
  std::uint64_t end_ = 0;
  std::size_t next_row_ = 0;
  /// With run-length coding, each row's stored length, and room for a row.
  std::vector<std::uint32_t> lengths_;
  std::vector<std::uint8_t> row_;
  /// With deflate, all channels whole. `next_row_` then starts at this channel's first.
  std::shared_ptr<byte_buffer> inflated_;
};

}  // namespace pxcmp::io::psd
