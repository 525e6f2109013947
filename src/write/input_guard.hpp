#pragma once

#include <span>
#include <string>

namespace pxcmp::write {

/// Whether writing the file `output` would destroy `input`: a file, "-" for standard input, or a
/// folder of frames. Any name or link counts, and neither has to exist yet.
[[nodiscard]] bool would_replace(std::string const& output, std::string const& input);

/// The check that every output passes before it is written.
/// @throws file_error if `output` would replace an input, or be a new frame in an input folder.
void spare_inputs(std::string const& output, std::span<std::string const> inputs);

}  // namespace pxcmp::write
