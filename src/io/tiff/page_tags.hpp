#pragma once

#include "core/strip.hpp"
#include "io/tiff/tiff_file.hpp"

namespace pxcmp::io::tiff {

/// Sets the tags and YUV coding of `header`, whose layout is known, from the current directory.
/// `sample_names` are the channels' names in the file's order.
void read_tags(tiff_file const& tiff, directory_entries const& entries,
               std::vector<std::string> const& sample_names, frame_header& header);

/// The value that GDAL gives to pixels with no data, as text; empty if the directory names none.
[[nodiscard]] std::string no_data_value(directory_entries const& entries);

}  // namespace pxcmp::io::tiff
