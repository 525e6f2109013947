#pragma once

#include <optional>

#include "compare/engine.hpp"
#include "io/source.hpp"

namespace pxcmp {

/// Compares two videos by their GOPs: equal ones undecoded, and the rest on many decoders at once.
/// Nothing if that might not give the result of reading them in turn. Neither source is advanced.
[[nodiscard]] std::optional<comparison> compare_split(scan_engine& engine, io::source const& a,
                                                      io::source const& b,
                                                      compare_options const& options);

}  // namespace pxcmp
