#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "io/parts/byte_reader.hpp"
#include "io/parts/unpack.hpp"
#include "io/source.hpp"

namespace pxcmp::io {

/// One image as rows of equal length, and how to get them.
struct raster {
  frame_header header;
  /// Bytes from one stored row to the next.
  std::int64_t stride = 0;
  bool bottom_up = false;
  /// Decodes the next stored row. Empty if the rows lie in the file as they are.
  std::function<void(std::uint8_t* row)> decode;
  /// Turns a stored row into one in the header's layout. Empty if it already is.
  std::function<void(std::uint8_t const* stored, std::uint8_t* out)> convert;
  /// If not 0, how far the image's bytes reach past its last row.
  std::uint64_t end = 0;

  /// Sets the layout and conversion for pixels made of bit fields.
  void use(bit_fields const& fields);
  /// The same for indices of up to 8 `bits`, or of 16, into a palette with entries in `layout`.
  void use(palette colours, int bits, pixel_layout layout, input_file const& file);
};

/// Whether any of `pixels` pixels of 4 bytes has a last byte other than 0.
[[nodiscard]] bool uses_fourth_byte(std::uint8_t const* row, std::int64_t pixels);

/// The same for all of an image's rows, which lie in the file as they are from `offset` on.
[[nodiscard]] bool uses_fourth_byte(input_file& file, std::uint64_t offset, extent size);

/// Parses an image's header, checks its size, and leaves `in` at the first stored row. For any but
/// the `first` image, it starts after the one before, checks the ending and may find no more.
using raster_parser = std::optional<raster>(byte_reader& in, open_request const& request,
                                            bool first);

/// Streams the images that `parse` finds. Only compressed bottom-up ones are held whole.
[[nodiscard]] std::unique_ptr<source> open_rasters(open_request const& request,
                                                   raster_parser* parse, std::string description);

}  // namespace pxcmp::io
