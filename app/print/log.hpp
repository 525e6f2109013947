#pragma once

#include <functional>
#include <string_view>

namespace pxcmp::app {

/// A function that any thread may call to log a line to standard error, with the time since now.
[[nodiscard]] std::function<void(std::string_view)> start_log();

}  // namespace pxcmp::app
