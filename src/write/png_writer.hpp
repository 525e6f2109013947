#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/byte_buffer.hpp"
#include "core/strip.hpp"
#include "write/whole_file.hpp"

struct isal_zstream;

namespace pxcmp::write {

/// A tEXt chunk. Both parts are Latin-1 without NUL, and the keyword has 1 to 79 characters.
struct png_tag {
  std::string keyword;
  std::string text;
};

/// Compresses rows as they come, so that an image never has to be whole in memory.
class png_writer {
 public:
  /// `format` has 1 to 4 channels of u8 or u16, in RGB order. `file` must outlive the writer.
  png_writer(whole_file& file, extent size, pixel_format format,
             std::span<png_tag const> tags = {});
  ~png_writer();

  /// The next rows from the top, in one plane in host memory.
  void add_rows(strip const& rows);

  /// After the last row. The caller commits the file.
  void finish();

 private:
  void filter(std::byte const* row);
  void deflate(std::span<std::uint8_t> bytes, bool is_last);
  void write_chunk(std::string_view type, std::span<std::byte const> data);

  whole_file& file_;
  bool is_16_bit_;
  std::vector<std::uint8_t> row_above_;
  /// The filter's number, then the row.
  std::vector<std::uint8_t> filtered_;
  byte_buffer workspace_;
  byte_buffer compressed_;
  std::unique_ptr<isal_zstream> stream_;
};

}  // namespace pxcmp::write
