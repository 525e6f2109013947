// Repeating a step until the image stops changing.
//
// Trouble before step 1 is thrown. Trouble after it is a result with `outcome::error`, so that the
// last good state is still saved.
#pragma once

#include <string>
#include <vector>

#include "pxcmp/convergence.hpp"

namespace pxcmp {

/// Repeats `command`, starting from the file `start`, which is never changed.
///
/// It runs without a shell, with "{in}" and "{out}" in its words replaced by the names of the last
/// state and of a file to make. Its standard output goes to standard error. Its processes and the
/// temporary files are gone on return.
/// @throws file_error, usage_error, device_error
[[nodiscard]] convergence converge_command(std::string const& start,
                                           std::vector<std::string> const& command,
                                           converge_options const& options = {});

}  // namespace pxcmp
