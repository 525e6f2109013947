#pragma once

#include <optional>

#include "converge_form.hpp"

namespace pxcmp::app {

/// The forms of `pxcmp converge` that repeat a step.
class loop_forms {
 public:
  /// Nothing if no step was named.
  /// @throws usage_error
  [[nodiscard]] std::optional<converge_form> choose(converge_operands const& operands) const;
};

}  // namespace pxcmp::app
