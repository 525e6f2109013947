#pragma once

#include <array>

#include "io/png/pass_decoder.hpp"

namespace pxcmp::io::png {

/// What the data of the image in IDAT inflates to, interlaced or not.
[[nodiscard]] std::uint64_t inflated_bytes(metadata const& image);

/// Puts an interlaced image together. The last pass is the odd rows, so only the even ones are
/// held, and those as they arrive: memory follows the data, not the header's claim.
class adam7 {
 public:
  /// Decodes all passes but the last, and starts that.
  void start(pass_decoder& passes, extent size);
  [[nodiscard]] strip read(pass_decoder& passes, byte_buffer& storage);

 private:
  void assemble_even_row(std::int64_t y, int pixel_bytes, std::byte* out) const;

  extent size_;
  std::int64_t next_row_ = 0;
  std::array<byte_buffer, 6> held_;
  byte_buffer scratch_;
};

}  // namespace pxcmp::io::png
