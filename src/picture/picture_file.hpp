#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "pxcmp/geometry.hpp"
#include "write/whole_file.hpp"

namespace pxcmp::picture {

/// @throws file_error unless the extension is that of a format for pictures.
void check_format(std::string const& path);

/// Encodes rows of 8-bit grey or RGB, from the top, in one format.
class row_writer {
 public:
  virtual ~row_writer() = default;
  virtual void add_row(std::uint8_t const* pixels) = 0;
  virtual void finish() = 0;
};

/// A picture's file, which bears the tag and appears whole or not at all.
///
/// A PNG or PPM is written as its rows come. Other formats are gathered, and encoded by OpenCV.
class picture_file {
 public:
  /// A picture with more than `max_pixels` is refused.
  picture_file(std::string const& path, std::int64_t max_pixels, int threads);

  /// Of 1 or 3 bytes a pixel.
  void start(extent size, int channels);
  void add_row(std::uint8_t const* pixels) { rows_->add_row(pixels); }
  /// After the last row.
  void finish() { rows_->finish(); }
  void commit() { file_.commit(); }

 private:
  write::whole_file file_;
  std::int64_t max_pixels_;
  int threads_;
  std::unique_ptr<row_writer> rows_;
};

}  // namespace pxcmp::picture
