#pragma once

#include <cstdint>
#include <vector>

#include <openexr.h>

#include "core/strip.hpp"
#include "io/source.hpp"

namespace pxcmp::io::exr {

/// One resolution of one part.
struct level {
  int part = 0;
  int x = 0;
  int y = 0;
};

/// A level as a frame. Plane `i` holds the file's channel `i`, at full resolution.
struct picture {
  level place;
  frame_header header;
  /// For each plane, how many pixels share a sample.
  std::vector<extent> sampling;
  std::vector<char const*> names;
  bool is_tiled = false;
  bool is_deep = false;
  /// The size of a tile, or of a block of scan lines.
  extent chunk_size;
  exr_compression_t compression = EXR_COMPRESSION_NONE;
};

/// An EXR file's headers and chunks, through OpenEXR's C library. Threads may share it.
class exr_file {
 public:
  explicit exr_file(input_file& file);
  exr_file(exr_file const&) = delete;
  exr_file& operator=(exr_file const&) = delete;
  ~exr_file() { exr_finish(&context_); }

  /// Every level of every part, in the file's order.
  [[nodiscard]] std::vector<level> levels() const;

  [[nodiscard]] picture describe(level place, open_request const& request) const;

  /// Finds the chunk whose first pixel is `corner`, counted from the data window's.
  [[nodiscard]] exr_chunk_info_t locate(picture const& image, point corner) const;

 private:
  void check(exr_result_t result) const;
  [[nodiscard]] exr_storage_t storage_of(int part) const;
  [[nodiscard]] bool is_tiled(int part) const;
  void describe_channels(picture& image) const;
  [[nodiscard]] frame_tags tags_of(int part) const;

  input_file& file_;
  std::uint64_t size_;
  exr_context_t context_ = nullptr;
};

}  // namespace pxcmp::io::exr
