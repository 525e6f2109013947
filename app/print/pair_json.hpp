#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "pxcmp/pair_result.hpp"

namespace pxcmp::app {

/// The result as one line of JSON, with the same fields whatever its status. In a batch,
/// `position` adds the field `n`.
[[nodiscard]] std::string json_line_of(pair_result const& result,
                                       std::optional<std::int64_t> position = {});

}  // namespace pxcmp::app
