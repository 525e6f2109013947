#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pxcmp/pair_result.hpp"

namespace pxcmp::app {

/// The result for people: one line, and under it indented ones for any regions and picture.
[[nodiscard]] std::string text_of(pair_result const& result);

/// "WxH+X+Y", as --ignore takes it.
[[nodiscard]] std::string text_of(rect const& area);

/// A sample or a difference, in the fewest digits that tell it from its neighbours.
[[nodiscard]] std::string sample_text(double value);

/// "1 pixel", "2 pixels".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);

}  // namespace pxcmp::app
