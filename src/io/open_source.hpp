#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"
#include "io/unknown_format.hpp"

namespace pxcmp::io {

/// Picks the reader by the file's content and opens it.
/// @throws unknown_format if no reader knows the content; any other file_error if one does, but the
/// file is damaged or refused.
[[nodiscard]] std::unique_ptr<source> open_source(open_request const& request);

/// Whether the name ends, in any case, in one of `extensions`, which are written as " png apng ".
[[nodiscard]] bool has_extension(std::string_view name, std::string_view extensions);

/// Whether the name ends, in any case, as a still image's usually does. It reads nothing.
[[nodiscard]] bool has_image_extension(std::string_view name);

/// Whether the content, or for a format with no signature the name, is that of an image.
[[nodiscard]] bool is_still_image(input_file& file);

/// A line for each group of formats in this build, with what reads it.
[[nodiscard]] std::vector<std::string> describe_formats();

}  // namespace pxcmp::io
