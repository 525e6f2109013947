// The values that options take. Each function throws a usage_error that quotes a bad one.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "pxcmp/geometry.hpp"
#include "pxcmp/options.hpp"

namespace pxcmp::app {

[[nodiscard]] std::int64_t parse_whole(
    std::string_view text, std::int64_t least,
    std::int64_t most = std::numeric_limits<std::int64_t>::max());

/// A finite number, 0 or more.
[[nodiscard]] double parse_number(std::string_view text);

/// "3" or "0.5%".
[[nodiscard]] amount parse_amount(std::string_view text);

/// "WxH+X+Y".
[[nodiscard]] rect parse_area(std::string_view text);

}  // namespace pxcmp::app
