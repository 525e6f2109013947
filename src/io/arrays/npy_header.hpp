// The header of NumPy's files, which is a Python dictionary.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/arrays/stored_frame.hpp"

namespace pxcmp::io {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

struct npy_header {
  stored_type type;
  /// The first axis varies fastest, and not the last.
  bool is_fortran = false;
  std::vector<std::int64_t> shape;
  /// Where the samples start in the file.
  std::uint64_t end = 0;
};

/// The header whose signature is at byte `start`.
/// @throws file_error, also for a type that is not read.
[[nodiscard]] npy_header read_npy_header(input_file& file, std::uint64_t start);

/// The bytes before the samples of such an array in C order. `shape` has two axes or more.
[[nodiscard]] std::string npy_header_for(sample_type type, std::vector<std::int64_t> const& shape);

}  // namespace pxcmp::io
