// Joining and cutting decoded pictures, whose planes hold one channel each.
#pragma once

#include "core/strip.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io::heif {

/// A frame like `model` with new, unfilled pixels, each with samples of its own.
[[nodiscard]] frame blank_like(frame_header const& model, extent size);

/// For a canvas whose pixels lie an odd number of places from where they were coded, so that
/// those which shared a sample no longer start at an even one.
void forget_shared_samples(frame& canvas);

/// Copies what fits of `part` to `corner` of a `blank_like` canvas.
void paste(frame const& part, point corner, frame const& canvas);

/// @throws file_error if `area` does not lie within `whole`.
[[nodiscard]] frame cropped(frame const& whole, rect area, input_file const& file);

/// Adds the luma of `alpha` to `colour` as its alpha channel.
void add_alpha(frame& colour, frame const& alpha, input_file const& file);

/// Whether both have the same size, layout, orientation and samples.
[[nodiscard]] bool are_equal(frame const& a, frame const& b);

/// The luma of a picture in video's range, stretched to the whole range.
[[nodiscard]] frame full_range_luma(frame const& limited);

}  // namespace pxcmp::io::heif
