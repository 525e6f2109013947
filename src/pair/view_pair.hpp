#pragma once

#include "compare/engine.hpp"
#include "compare/pair_observer.hpp"

namespace pxcmp {

/// Compares two frames in memory, and shows them to `observer`. Those on a GPU are copied to the
/// host for that, if any pixel changed.
[[nodiscard]] comparison compare_observed(scan_engine& engine, frame const& a, frame const& b,
                                          compare_options const& options, cuda_stream stream,
                                          pair_observer& observer);

}  // namespace pxcmp
