#pragma once

#include <span>
#include <string>

#include "io/dicom/pixel_data.hpp"

namespace pxcmp::io::dicom {

/// Fills `out` with the interleaved samples of one frame in JPEG, of any process, or JPEG-LS.
/// `syntax` is as in `dicom_file`. GDCM may print or abort.
/// @throws file_error
void decode_with_gdcm(std::span<std::uint8_t const> coded, std::string const& syntax,
                      pixel_description const& pixels, byte_buffer const& out,
                      input_file const& file);

}  // namespace pxcmp::io::dicom
