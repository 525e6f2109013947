#pragma once

#include <optional>
#include <string>

#include "converge/converge_form.hpp"
#include "options/shared_options.hpp"
#include "pxcmp/converge.hpp"

namespace pxcmp::app {

/// The forms of `pxcmp converge` that repeat a step.
class loop_forms {
 public:
  /// Adds their options to `line`, which must not be parsed after this object is gone.
  explicit loop_forms(command_line& line);

  [[nodiscard]] bool has_options() const { return step_ || kernel_ || !under_.empty(); }

  /// Nothing if no step was named.
  /// @throws usage_error
  [[nodiscard]] std::optional<converge_form> choose(converge_operands const& operands,
                                                    shared_options const& shared) const;

 private:
  std::optional<builtin_step> step_;
  std::optional<std::string> kernel_;
  std::string under_;
};

}  // namespace pxcmp::app
