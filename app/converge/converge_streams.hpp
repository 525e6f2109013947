#pragma once

#include <optional>
#include <string>

#include "converge/converge_form.hpp"

namespace pxcmp::app {

/// The forms of `pxcmp converge` that watch frames go by.
class stream_forms {
 public:
  /// Adds their options to `line`, which must not be parsed after this object is gone.
  explicit stream_forms(command_line& line);

  [[nodiscard]] bool follows() const { return followed_.has_value(); }

  /// @throws usage_error
  [[nodiscard]] converge_form choose(converge_operands const& operands) const;

 private:
  std::optional<std::string> followed_;
};

}  // namespace pxcmp::app
