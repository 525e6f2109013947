// Turning any layout into a plain array of pixels, with no loss.
#pragma once

#include <optional>
#include <string>

#include "core/strip.hpp"
#include "pxcmp/image_view.hpp"

namespace pxcmp::write {

/// The narrowest format that holds every sample of `layout`. Nothing if its channels are other
/// than grey or RGB, with or without alpha.
[[nodiscard]] std::optional<pixel_format> plain_format(pixel_layout const& layout);

/// `image`, in host memory, as one plane of `format`. It shares the pixels if they are so already.
///
/// Samples are widened as a comparison widens them, so the result compares as the same. `format`
/// must be at least as wide as `plain_format` in both sample and channels, and not of halves.
[[nodiscard]] frame interleaved(frame const& image, pixel_format format);

/// "8-bit grey", "32-bit float R,G,B,A": for messages.
[[nodiscard]] std::string describe(pixel_layout const& layout);

}  // namespace pxcmp::write
