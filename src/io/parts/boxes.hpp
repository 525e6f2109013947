// The boxes of ISO's base media format, in which HEIF, JPEG XL and JPEG 2000 are wrapped.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/input_file.hpp"

namespace pxcmp::io {

struct box {
  std::string type;
  /// Where its contents lie in the file.
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

/// The boxes that lie one after another from `start` to `end`.
/// @throws file_error if one reaches further.
[[nodiscard]] std::vector<box> read_boxes(input_file& file, std::uint64_t start, std::uint64_t end);

/// The first of `boxes` with this type; null if there is none.
[[nodiscard]] box const* find_box(std::vector<box> const& boxes, std::string_view type);

[[nodiscard]] std::int64_t count_boxes(std::vector<box> const& boxes, std::string_view type);

}  // namespace pxcmp::io
