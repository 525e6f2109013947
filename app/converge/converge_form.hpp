#pragma once

#include <functional>
#include <optional>
#include <string>

#include "options/command_line.hpp"
#include "pxcmp/convergence.hpp"

namespace pxcmp::app {

/// The words of `pxcmp converge` that are not options.
struct converge_operands {
  /// Those before "--".
  arguments names;
  /// Those after it.
  arguments command;
};

/// One way of getting states, as the command line asked for it.
struct converge_form {
  /// What the result is about.
  std::string name;
  /// What a state is called: "step" or "frame".
  std::string unit;
  std::function<convergence(converge_options)> run;
};

}  // namespace pxcmp::app
