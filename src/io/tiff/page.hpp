#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/strip.hpp"
#include "io/parts/unpack.hpp"
#include "io/source.hpp"
#include "io/tiff/tiff_file.hpp"

namespace pxcmp::io::tiff {

/// What one directory says of its pixels, and how they become its header's layout.
class page {
 public:
  /// Describes the current directory.
  /// @throws file_error if its samples cannot be compared exactly, or its data is not all there.
  page(tiff_file const& tiff, directory_entries const& entries, open_request const& request);

  [[nodiscard]] frame_header const& header() const { return header_; }
  /// The size of a tile, or of a whole strip.
  [[nodiscard]] extent chunk_size() const { return chunk_size_; }
  [[nodiscard]] bool is_tiled() const { return is_tiled_; }
  /// Where the furthest strip or tile ends in the file.
  [[nodiscard]] std::uint64_t data_end() const { return data_end_; }

  /// The decoded bytes of a chunk's first `rows` rows.
  [[nodiscard]] std::int64_t stored_bytes(std::int64_t rows) const;

  /// Whether whole decoded chunks are already rows in the header's layout.
  [[nodiscard]] bool decodes_in_place() const;

  /// Makes the decoded bytes of a chunk that a sparse file leaves out.
  void fill_left_out(std::span<std::byte> chunk) const;

  /// Converts the first `pixels` of row `y` in a decoded chunk of `plane`.
  void convert(std::uint8_t const* chunk, std::int64_t y, std::int64_t pixels, int plane,
               std::uint8_t* out, std::vector<std::uint8_t>& scratch) const;

 private:
  void read_sample_format();
  void read_chunks(tiff_file const& tiff, directory_entries const& entries);
  void read_sparse_value(directory_entries const& entries, std::uint32_t chunks);
  [[nodiscard]] std::vector<std::string> read_colours(tiff_file const& tiff,
                                                      directory_entries const& entries);
  void read_palette(tiff_file const& tiff);
  void read_subsampling(tiff_file const& tiff);
  void lay_out(std::vector<std::string> const& names);
  void widen(std::uint8_t const* in, std::int64_t count, std::uint8_t* out) const;
  void look_up(std::uint8_t const* samples, std::int64_t pixels, std::uint8_t* out) const;
  void spread_chroma(std::uint8_t const* chunk, std::int64_t y, std::int64_t pixels,
                     std::uint8_t* out) const;
  [[nodiscard]] bool is_subsampled() const { return chroma_block_.pixels() > 1; }
  /// Integers of 64 bits, which are held as doubles.
  [[nodiscard]] bool has_long_integers() const {
    return bits_ == 64 && format_ != SAMPLEFORMAT_IEEEFP;
  }

  input_file const& file_;
  frame_header header_;
  extent chunk_size_;
  std::uint64_t data_end_ = 0;
  bool is_tiled_;
  int bits_;
  int samples_;
  int interleaved_;
  sample_type type_ = sample_type::u8;
  /// The file's SampleFormat.
  std::uint16_t format_;
  /// A stored sample of the chunks that are left out. Empty if it is 0.
  std::vector<std::byte> sparse_sample_;
  bool white_is_zero_ = false;
  std::optional<palette> palette_;
  sample_type palette_type_ = sample_type::u8;
  extent chroma_block_{1, 1};
};

}  // namespace pxcmp::io::tiff
