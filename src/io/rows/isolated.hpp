#pragma once

#include <functional>

#include "io/source.hpp"

namespace pxcmp::io {

/// Runs `decode` in a child process, and returns a copy of its frame, which must have the layout of
/// a `pixel_format` but for its channels' ranges. This is for libraries that print to standard
/// error, which threads cannot silence one by one, or that abort on damaged input.
///
/// The child has no other thread, so `decode` must take no lock that one of them might hold.
/// @throws file_error if `decode` does, or if the child dies.
[[nodiscard]] frame decode_isolated(input_file const& file, std::function<frame()> const& decode);

}  // namespace pxcmp::io
