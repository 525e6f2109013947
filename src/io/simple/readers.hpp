// Formats that are little more than a header and rows. Loading a library would take longer than
// reading them, and the libraries rescale or drop samples.
#pragma once

#include "io/source.hpp"

namespace pxcmp::io {

[[nodiscard]] std::unique_ptr<source> open_bmp(open_request const& request);
/// PBM, PGM, PPM, PAM and PFM.
[[nodiscard]] std::unique_ptr<source> open_pnm(open_request const& request);
[[nodiscard]] std::unique_ptr<source> open_qoi(open_request const& request);
[[nodiscard]] std::unique_ptr<source> open_radiance(open_request const& request);
[[nodiscard]] std::unique_ptr<source> open_sun_raster(open_request const& request);
[[nodiscard]] std::unique_ptr<source> open_tga(open_request const& request);

}  // namespace pxcmp::io
