#pragma once

#include <functional>

#include "io/source.hpp"

namespace pxcmp::io {

using isolated_decoder = std::function<frame(open_request const&)>;

/// Runs `decode` in a child process, and returns a copy of its frame, which must have the layout of
/// a `pixel_format` but for its channels' ranges. This is for libraries that print to standard
/// error, which threads cannot silence one by one, or that abort on damaged input.
///
/// The child has no other thread, so `decode` must take no lock that one of them might hold. It
/// must use the request that it is given, whose `before_frame` is safe to call there.
/// @throws file_error if `decode` does, or if the child dies.
[[nodiscard]] frame decode_isolated(open_request const& request, isolated_decoder const& decode);

}  // namespace pxcmp::io
