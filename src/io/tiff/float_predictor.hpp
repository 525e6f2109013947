#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace pxcmp::io::tiff {

/// Undoes predictor 3 on one row of floats of 2 or 4 `bytes`, with 1 to 4 `samples` in a pixel.
/// libtiff does it a byte at a time, which takes longer than inflating the row.
void undo_float_predictor(std::span<std::uint8_t> row, int bytes, int samples,
                          std::vector<std::uint8_t>& scratch);

}  // namespace pxcmp::io::tiff
