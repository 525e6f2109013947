#include "io/png/unfilter.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace pxcmp::io::png {
namespace {

int paeth(int left, int up, int corner) {
  int const from_left = std::abs(up - corner);
  int const from_up = std::abs(left - corner);
  int const from_corner = std::abs(left + up - 2 * corner);
  int const other = from_up <= from_corner ? up : corner;
  return from_left <= std::min(from_up, from_corner) ? left : other;
}

template <filter Kind>
int predict(int left, int up, int corner) {
  if constexpr (Kind == filter::sub) return left;
  if constexpr (Kind == filter::up) return up;
  if constexpr (Kind == filter::average) return (left + up) / 2;
  if constexpr (Kind == filter::paeth) return paeth(left, up, corner);
  return 0;
}

template <filter Kind>
void restore_row(filtered_rows const& rows, std::uint8_t const* in, std::uint8_t const* above,
                 std::uint8_t* out) {
  std::ptrdiff_t const step = rows.pixel_bytes;
  std::ptrdiff_t const swap = rows.swap_pairs ? 1 : 0;
  for (std::ptrdiff_t i = 0; i < step; ++i) out[i] = in[i ^ swap] + predict<Kind>(0, above[i], 0);
  for (std::ptrdiff_t i = step, end = rows.row_bytes; i < end; ++i) {
    out[i] = in[i ^ swap] + predict<Kind>(out[i - step], above[i], above[i - step]);
  }
}

}  // namespace

void unfilter_portable(filtered_rows const& rows) {
  constexpr std::array restorers{restore_row<filter::none>, restore_row<filter::sub>,
                                 restore_row<filter::up>, restore_row<filter::average>,
                                 restore_row<filter::paeth>};
  for (std::ptrdiff_t y = 0; y < rows.count; ++y) {
    auto const* const in = rows.in + y * (rows.row_bytes + 1);
    auto* const out = rows.out + y * rows.out_stride;
    restorers[*in](rows, in + 1, y == 0 ? rows.above : out - rows.out_stride, out);
  }
}

unfilter_function* unfilter_for([[maybe_unused]] cpu::instruction_set set) {
#ifdef __x86_64__
  if (set == cpu::instruction_set::avx512) return unfilter_64;
  if (set == cpu::instruction_set::avx2) return unfilter_32;
#endif
  return unfilter_16;
}

}  // namespace pxcmp::io::png
