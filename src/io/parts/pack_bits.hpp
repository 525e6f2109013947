#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "io/input_file.hpp"

namespace pxcmp::io {

/// The most bytes that one byte of PackBits stands for.
inline constexpr int pack_bits_ratio = 64;

/// Fills `out` from the run-length code that PSD and DICOM share. Padding may follow in `in`.
/// @throws file_error if the runs end early or leave `out`.
inline void expand_pack_bits(std::span<std::uint8_t const> in, std::span<std::uint8_t> out,
                             input_file const& file) {
  constexpr int no_operation = 128;
  while (!out.empty()) {
    if (in.size() < 2) file.fail("damaged: the runs end before the pixels do");
    int const code = in[0];
    bool const is_literal = code < no_operation;
    std::size_t const count = is_literal ? code + 1 : code == no_operation ? 0 : 257 - code;
    std::size_t const used = 1 + (is_literal ? count : std::min<std::size_t>(count, 1));
    if (count > out.size() || used > in.size()) file.fail("a run leaves the image");
    if (is_literal) {
      std::copy_n(&in[1], count, out.data());
    } else {
      std::fill_n(out.data(), count, in[1]);
    }
    in = in.subspan(used);
    out = out.subspan(count);
  }
}

}  // namespace pxcmp::io
