#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "pxcmp/geometry.hpp"

namespace pxcmp::app {

/// Keeps its fields in the order in which they were added.
using json = nlohmann::ordered_json;

/// One line of valid JSON. Bytes in a string that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string line_of(json const& value);

/// A whole number without a fraction; "inf", "-inf" and "nan" as strings, since JSON has none.
[[nodiscard]] json json_of(double number);
[[nodiscard]] json json_of(std::int64_t number);
[[nodiscard]] json json_of(std::string const& text);
[[nodiscard]] json json_of(extent size);
[[nodiscard]] json json_of(rect const& area);

/// What was not measured is null.
template <class Value>
[[nodiscard]] json json_of(std::optional<Value> const& value) {
  return value ? json_of(*value) : json();
}

}  // namespace pxcmp::app
