// The values that the options of streams and loops take. A bad one is a usage_error that quotes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pxcmp/outcome.hpp"

namespace pxcmp::app {

/// "2.5s" or "2.5", over 0.
[[nodiscard]] double parse_seconds(std::string_view text);

/// "8" states, `least` or more, or "2.5s".
[[nodiscard]] state_span parse_span(std::string_view text, std::int64_t least = 1);

/// The SOURCE, which must be the only operand.
[[nodiscard]] std::string only_source(std::vector<std::string> const& operands);

}  // namespace pxcmp::app
