#pragma once

#include <string>

namespace pxcmp::write {

/// Whether writing the file `output` would destroy `input`: a file, "-" for standard input, or a
/// folder of frames. Any name or link counts, and neither has to exist yet.
[[nodiscard]] bool would_replace(std::string const& output, std::string const& input);

}  // namespace pxcmp::write
