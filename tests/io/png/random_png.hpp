#pragma once

#include <random>
#include <string>

#include "pxcmp/geometry.hpp"

namespace pxcmp::test {

struct png_kind {
  int colour_type;
  int depth;
  bool interlaced;
  bool has_transparency;
};

/// A valid PNG that libpng wrote, with random pixels, filters, compression and IDAT lengths.
[[nodiscard]] std::string random_png(png_kind kind, extent size, std::mt19937& random);

}  // namespace pxcmp::test
