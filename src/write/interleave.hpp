// Turning any layout into a plain array of pixels, with no loss.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/strip.hpp"
#include "pxcmp/image_view.hpp"

namespace pxcmp::write {

/// The narrowest format that holds every sample of `layout`. Nothing if its channels are other
/// than grey or RGB, with or without alpha, or up to four of an array's.
[[nodiscard]] std::optional<pixel_format> plain_format(pixel_layout const& layout);

/// `image`, in host memory, as one plane of `format`. It shares the pixels if they are so already.
///
/// Samples are widened as a comparison widens them, so the result compares as the same. `format`
/// must be at least as wide as `plain_format` in both sample and channels, and not of halves.
[[nodiscard]] frame interleaved(frame const& image, pixel_format format);

/// The format of `array_of`: every channel in its place, in the narrowest type that holds them all.
[[nodiscard]] pixel_format array_format(pixel_layout const& layout);

/// The samples of any frame in host memory, interleaved, with no padding. Only the levels of a grey
/// or RGB image are widened; other samples keep their values.
[[nodiscard]] std::vector<std::byte> array_of(frame const& image);

/// Copies each channel to the one at its position in `to`, which has the same size and types.
void copy_samples(frame const& from, frame const& to);

/// "8-bit grey", "32-bit float R,G,B,A": for messages.
[[nodiscard]] std::string describe(pixel_layout const& layout);

}  // namespace pxcmp::write
