#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "pxcmp/report.hpp"

namespace pxcmp::report {

struct pair_line {
  stored_pair pair;
  /// Present in a batch.
  std::optional<std::int64_t> position;
};

/// A summary that a later release wrote.
struct newer_format {
  std::int64_t format = 0;
};

/// Not JSON, or not a whole result.
struct bad_line {};

using result_line = std::variant<bad_line, newer_format, pair_line, stored_loop, batch_summary>;

/// Fields that it does not know are passed over, so that later releases may add some.
[[nodiscard]] result_line parse_line(std::string_view line);

}  // namespace pxcmp::report
