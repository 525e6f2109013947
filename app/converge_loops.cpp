#include "converge_loops.hpp"

#include "pxcmp/converge.hpp"

namespace pxcmp::app {

std::optional<converge_form> loop_forms::choose(converge_operands const& operands) const {
  if (operands.command.empty()) return std::nullopt;
  if (operands.names.size() != 1) throw usage_error{"a loop needs one START image; see --help"};
  auto const& start = operands.names.front();
  return converge_form{start, "step", [start, command = operands.command](auto const& options) {
                         return converge_command(start, command, options);
                       }};
}

}  // namespace pxcmp::app
