#pragma once

#include <string>

#include "pxcmp/convergence.hpp"

namespace pxcmp::report {

/// Draws what `converge --plot` would have drawn, from the file that `--trace` wrote. That lacks
/// the distance from the anchor.
/// @throws file_error
void plot_trace(std::string const& trace, std::string const& plot, convergence const& result = {});

}  // namespace pxcmp::report
