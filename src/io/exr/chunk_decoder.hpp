#pragma once

#include <memory>

#include "core/byte_buffer.hpp"
#include "io/exr/exr_file.hpp"

struct libdeflate_decompressor;

namespace pxcmp::io::exr {

/// Decodes chunks for one thread.
///
/// Plain, RLE and ZIP chunks are unpacked here: OpenEXR 3.1 accepts one that holds too few bytes,
/// and its zlib is slower than libdeflate. The other compressions go through its C++ library.
class chunk_decoder {
 public:
  explicit chunk_decoder(input_file& file);
  ~chunk_decoder();

  /// Decodes the chunk that covers `area` of the frame into `band`. A subsampled channel gets only
  /// the top left pixel of each sample.
  void decode(picture const& image, exr_chunk_info_t const& chunk, rect area, strip const& band);

 private:
  class library_reader;

  [[nodiscard]] std::uint8_t const* unpack(exr_compression_t compression, std::size_t bytes);

  input_file& file_;
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
  std::unique_ptr<library_reader> library_;
  byte_buffer packed_;
  byte_buffer differences_;
  byte_buffer lines_;
};

}  // namespace pxcmp::io::exr
