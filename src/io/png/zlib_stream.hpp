#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "io/input_file.hpp"

struct inflate_state;

namespace pxcmp::io::png {

/// Inflates image data piece by piece, and holds it to its exact length and its Adler-32.
class zlib_stream {
 public:
  /// Gives the next compressed bytes, valid until its next call; none at their end.
  using supplier = std::function<std::span<std::byte>()>;

  zlib_stream(input_file const& file, supplier supply);
  ~zlib_stream();

  /// Begins a stream, at the supplier's next bytes.
  void start();
  void read(std::span<std::byte> out);
  /// Checks that the stream ends here.
  void finish();

 private:
  std::size_t inflate(std::span<std::byte> out);
  void refill();
  std::uint32_t read_number(int bytes);

  input_file const* file_;
  supplier supply_;
  std::unique_ptr<inflate_state> state_;
  std::uint32_t adler_ = 1;
};

/// Up to `limit` bytes from the start of a zlib stream, as far as it is sound.
[[nodiscard]] std::vector<std::byte> inflate_start(std::span<std::byte const> packed,
                                                   std::size_t limit);

}  // namespace pxcmp::io::png
