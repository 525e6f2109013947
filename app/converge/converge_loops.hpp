#pragma once

#include <optional>
#include <string>
#include <vector>

#include "converge/converge_form.hpp"
#include "options/shared_options.hpp"
#include "pxcmp/converge.hpp"

namespace pxcmp::app {

/// The forms of `pxcmp converge` that repeat a step.
class loop_forms {
 public:
  /// Adds their options to `line`, which must not be parsed after this object is gone.
  explicit loop_forms(command_line& line);

  [[nodiscard]] bool has_options() const {
    return step_ || kernel_ || !under_.empty() || !macros_.empty() || only_checks_;
  }
  [[nodiscard]] bool only_checks() const { return only_checks_; }

  /// Nothing if no step was named.
  /// @throws usage_error
  [[nodiscard]] std::optional<converge_form> choose(converge_operands const& operands,
                                                    shared_options const& shared) const;

  /// What --check does, from the `start` of the form that was chosen. Returns the line to print.
  [[nodiscard]] std::string check(std::string const& start, converge_options const& options) const;

 private:
  std::optional<builtin_step> step_;
  std::optional<std::string> kernel_;
  std::vector<std::string> under_;
  std::vector<std::string> macros_;
  bool only_checks_ = false;
};

}  // namespace pxcmp::app
