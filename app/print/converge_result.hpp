#pragma once

#include <string>

#include "exit_status.hpp"
#include "pxcmp/convergence.hpp"

namespace pxcmp::app {

/// What a sentence about a result needs besides the result.
struct converge_subject {
  std::string name;
  /// What a state is called: "step" or "frame".
  std::string unit;
  bool interrupted = false;
};

[[nodiscard]] std::string text_of(convergence const& result, converge_subject const& subject);
[[nodiscard]] std::string progress_text(state_change const& change, std::string const& unit);
[[nodiscard]] std::string json_line_of(convergence const& result, std::string const& source);

[[nodiscard]] constexpr exit_status exit_status_of(outcome status) {
  if (status == outcome::error) return exit_status::trouble;
  return status == outcome::converged ? exit_status::success : exit_status::different;
}

}  // namespace pxcmp::app
