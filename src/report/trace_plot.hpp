#pragma once

#include <string>

namespace pxcmp::report {

/// Draws what `converge --plot` would have drawn, from the file that `--trace` wrote.
/// @throws file_error
void plot_trace(std::string const& trace, std::string const& plot);

}  // namespace pxcmp::report
