#pragma once

#include "io/dicom/pixel_data.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io::dicom {

struct colour_table {
  /// RGB or RGBA.
  pixel_format format;
  /// An entry for every pattern of a sample's bits. Those past either end have that end's colour.
  palette colours;
};

/// The palette of a file whose samples are indices.
/// @throws file_error
[[nodiscard]] colour_table read_colour_table(data_set const& content,
                                             pixel_description const& pixels);

}  // namespace pxcmp::io::dicom
