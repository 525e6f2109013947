// The figures of each frame of a pair, as a table and as a plot.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pxcmp/comparison.hpp"

namespace pxcmp {

/// Make one before comparing, with `compare_options::per_frame`, and `write` the result. Each file
/// appears whole or not at all.
class pair_trace {
 public:
  /// Either name may be empty. `picture` is where the difference picture goes, if anywhere.
  /// @throws file_error if a file is an input or another output, or cannot be made.
  pair_trace(std::string const& table, std::string const& plot,
             std::vector<std::string> const& inputs, std::string const& picture = {});
  ~pair_trace();

  /// Writes `result.frames`, and names the files in `result`. Call it once.
  /// @throws file_error
  void write(comparison& result);

 private:
  struct files;
  std::unique_ptr<files> files_;
};

}  // namespace pxcmp
