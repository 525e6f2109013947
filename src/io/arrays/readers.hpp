#pragma once

#include "io/source.hpp"

namespace pxcmp::io {

/// Reads NumPy's files. Arrays that directly follow one another give further frames.
[[nodiscard]] std::unique_ptr<source> open_npy(open_request const& request);

/// Reads a file with no header, as `options.raw` describes it.
[[nodiscard]] std::unique_ptr<source> open_dump(open_request const& request);

}  // namespace pxcmp::io
