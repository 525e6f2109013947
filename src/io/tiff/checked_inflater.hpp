#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <libdeflate.h>

#include "core/byte_buffer.hpp"

namespace pxcmp::io::tiff {

/// libtiff accepts a Deflate chunk that damage has made too long, without reading its checksum.
/// So chunks are inflated and checked here, and libtiff gets them back uncompressed, to undo the
/// predictor and byte order.
class checked_inflater {
 public:
  checked_inflater();

  /// A zlib stream of stored blocks with the first `wanted` bytes in `stream`, valid until the next
  /// call. Empty if `stream` is damaged, or holds fewer than `wanted` bytes or more than `most`.
  [[nodiscard]] std::span<std::byte> restate(std::span<std::byte const> stream, std::size_t wanted,
                                             std::size_t most);

 private:
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> storer_;
  byte_buffer plain_;
  byte_buffer stored_;
};

}  // namespace pxcmp::io::tiff
