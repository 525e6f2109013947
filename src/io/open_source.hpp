#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace pxcmp::io {

/// Picks the reader by the file's content and opens it.
/// @throws file_error if no reader knows the content.
[[nodiscard]] std::unique_ptr<source> open_source(open_request const& request);

/// A line for each group of formats in this build, with what reads it.
[[nodiscard]] std::vector<std::string> describe_formats();

}  // namespace pxcmp::io
