// The stills that FFmpeg decodes. It does not say what it leaves out or makes up, so each header is
// first held to the kinds that it is known to read whole.
#pragma once

#include "io/source.hpp"

namespace pxcmp::io {

[[nodiscard]] std::unique_ptr<source> open_dpx(open_request const& request);
[[nodiscard]] std::unique_ptr<source> open_sgi(open_request const& request);
[[nodiscard]] std::unique_ptr<source> open_xbm(open_request const& request);

}  // namespace pxcmp::io
