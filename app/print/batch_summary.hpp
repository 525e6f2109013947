#pragma once

#include <string>

#include "exit_status.hpp"
#include "pxcmp/batch.hpp"

namespace pxcmp::app {

/// "200 pairs: 197 same, 3 different; 2 other files skipped".
[[nodiscard]] std::string text_of(batch_summary const& summary);

/// "old/a.txt new/a.txt: skipped (not an image), and its bytes differ".
[[nodiscard]] std::string text_of(skipped_change const& change);

/// The line that ends a batch's results, and without which `report` refuses them.
[[nodiscard]] std::string json_line_of(batch_summary const& summary);

[[nodiscard]] exit_status exit_status_of(status_counts const& counts);

}  // namespace pxcmp::app
