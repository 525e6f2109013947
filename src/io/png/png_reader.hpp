#pragma once

#include "io/source.hpp"

namespace pxcmp::io {

[[nodiscard]] std::unique_ptr<source> open_png(open_request const& request);

}  // namespace pxcmp::io
