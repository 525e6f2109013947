#pragma once

#include <cstddef>
#include <cstdint>

#include "core/instruction_set.hpp"

namespace pxcmp::io::png {

enum class filter : std::uint8_t { none, sub, up, average, paeth };

/// The vector versions work on this many rows at once, or on a divisor of it.
inline constexpr int row_group = 16;
/// They also run this far past both ends of a row.
[[nodiscard]] constexpr std::ptrdiff_t row_slack(int pixel_bytes) { return 68 * pixel_bytes + 16; }

/// Consecutive rows to restore.
///
/// For the vector versions, `in` and `out` need room for whole groups of rows. There must be slack
/// before and after all of `in`, after `above`, and after each row of `out`.
struct filtered_rows {
  /// Each row is a valid `filter` and then `row_bytes` bytes.
  std::uint8_t const* in;
  /// The restored row before the first, or zeros.
  std::uint8_t const* above;
  std::uint8_t* out;
  std::ptrdiff_t out_stride;
  std::ptrdiff_t row_bytes;
  std::ptrdiff_t count;
  /// The distance to the left neighbour: 1, 2, 3, 4, 6 or 8.
  int pixel_bytes;
  /// Exchanges the bytes of 16-bit samples on the way. `above` has them exchanged already.
  bool swap_pairs;
};

using unfilter_function = void(filtered_rows const&);

/// One byte at a time. It needs no slack.
unfilter_function unfilter_portable;

/// With vectors of that many bytes. The wider two exist on x86-64 only.
unfilter_function unfilter_16, unfilter_32, unfilter_64;

[[nodiscard]] unfilter_function* unfilter_for(cpu::instruction_set set);

}  // namespace pxcmp::io::png
