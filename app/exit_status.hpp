#pragma once

#include <cstdint>

#include "pxcmp/pair_result.hpp"

namespace pxcmp::app {

/// As for cmp and diff. Of several, the largest counts.
enum class exit_status : std::uint8_t { success = 0, different = 1, trouble = 2 };

[[nodiscard]] constexpr exit_status exit_status_of(pair_status status) {
  if (status == pair_status::error) return exit_status::trouble;
  bool const passed = status == pair_status::same || status == pair_status::within;
  return passed ? exit_status::success : exit_status::different;
}

}  // namespace pxcmp::app
