// Valid TIFF of which libtiff would miss a part, or which it would call damaged.
#pragma once

#include "io/tiff/tiff_file.hpp"

namespace pxcmp::io::tiff {

/// Fails if the current directory has pictures that no directory describes. `is_alone` says that
/// the file has no other directory.
void refuse_hidden_pictures(tiff_file const& tiff, directory_entries const& entries, bool is_alone);

/// Fails if the current directory is coded in a way that libtiff lacks.
void refuse_unknown_coding(tiff_file const& tiff);

}  // namespace pxcmp::io::tiff
