// The part of an input that `--channels`, `--skip` and `--frames` choose.
#pragma once

#include <memory>
#include <string>

#include "io/source.hpp"

namespace pxcmp::io {

/// The chosen channels of the chosen frames of `all`, which is the input called `name`. The source
/// throws `unsuited_option` if that leaves no frame, or no channel of a frame.
/// @throws usage_error if the range makes no sense.
[[nodiscard]] std::unique_ptr<source> select(std::unique_ptr<source> all, std::string const& name,
                                             read_options const& options);

/// Whether `pattern`, which is one of `read_options::channels`, chooses `channel`.
[[nodiscard]] bool chooses(std::string const& pattern, std::string const& channel);

/// `options` without a range, for the files that are each a frame of one sequence.
[[nodiscard]] read_options with_all_frames(read_options options);

}  // namespace pxcmp::io
