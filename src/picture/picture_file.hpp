#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/byte_buffer.hpp"
#include "write/png_writer.hpp"
#include "write/whole_file.hpp"

namespace pxcmp::picture {

/// @throws file_error unless the extension is that of a format for pictures.
void check_format(std::string const& path);

/// A picture's file, which bears the tag and appears whole or not at all.
///
/// A PNG or PPM is written as its rows come. Other formats are gathered, and encoded by OpenCV.
class picture_file {
 public:
  /// A picture with more than `max_pixels` is refused.
  picture_file(std::string const& path, std::int64_t max_pixels, int threads);

  /// Of 1 or 3 bytes a pixel.
  void start(extent size, int channels);
  void add_row(std::uint8_t const* pixels);
  /// After the last row.
  void finish();
  void commit() { file_.commit(); }

 private:
  void add_ppm_row(std::uint8_t const* pixels);

  write::whole_file file_;
  std::string extension_;
  std::int64_t max_pixels_;
  int threads_;
  extent size_;
  pixel_format format_;
  std::optional<write::png_writer> png_;
  /// A PPM's latest rows.
  std::string unwritten_;
  /// For OpenCV, and so in BGR order.
  byte_buffer gathered_;
  std::int64_t rows_added_ = 0;
};

}  // namespace pxcmp::picture
