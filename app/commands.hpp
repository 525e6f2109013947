// Each command lives in the file named after it. Trouble that a command does not report itself
// leaves it as an exception.
#pragma once

#include "command_line.hpp"
#include "exit_status.hpp"

namespace pxcmp::app {

/// `pxcmp A B`. Its help lists the other commands, which `other_commands` describes.
[[nodiscard]] exit_status run_pair(arguments const& words, std::string const& other_commands);
[[nodiscard]] exit_status run_converge(arguments const& words);
[[nodiscard]] exit_status run_info(arguments const& words);

}  // namespace pxcmp::app
