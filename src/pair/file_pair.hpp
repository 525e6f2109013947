#pragma once

#include <string>

#include "compare/engine.hpp"
#include "compare/pair_observer.hpp"
#include "pxcmp/comparison.hpp"
#include "pxcmp/options.hpp"

namespace pxcmp {

/// Opens two files and compares them frame by frame, as their strips are decoded.
[[nodiscard]] comparison compare_file_pair(scan_engine& engine, std::string const& name_a,
                                           std::string const& name_b,
                                           compare_options const& options,
                                           pair_read_options const& reading,
                                           pair_observer* observer = nullptr);

}  // namespace pxcmp
