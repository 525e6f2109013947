// Writing samples with no encoding: NumPy's files, and dumps.
#pragma once

#include <string>
#include <string_view>

#include "core/strip.hpp"
#include "write/whole_file.hpp"

namespace pxcmp::write {

/// An array of the shape (height, width), or (height, width, channels).
void write_npy(whole_file& file, frame const& image);

/// @throws file_error unless a dump that `raw` describes holds such a frame exactly.
void check_dump_holds(std::string const& name, frame_header const& header, std::string_view raw);

/// Padding, and the bytes before an offset, are zeros.
void write_dump(whole_file& file, frame const& image, std::string_view raw);

}  // namespace pxcmp::write
