#pragma once

#include <memory>

#include "io/formats.hpp"
#include "io/source.hpp"
#include "io/unknown_format.hpp"

namespace pxcmp::io {

/// Picks the reader by the file's content, and gives the chosen channels and frames.
/// @throws unknown_format if the content is no image or video that is known here; any other
/// file_error if it is, but is damaged or unsupported.
[[nodiscard]] std::unique_ptr<source> open_source(open_request const& request);

/// Whether the first frame can be had again, and quickly, by opening the request once more.
[[nodiscard]] bool can_read_again(open_request const& request);

}  // namespace pxcmp::io
