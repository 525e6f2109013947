#include "io/png/unfilter.hpp"

#include <array>
#include <cstdlib>

namespace pxcmp::io::png {
namespace {

int paeth(int left, int up, int corner) {
  int const from_left = std::abs(up - corner);
  int const from_up = std::abs(left - corner);
  int const from_corner = std::abs(left + up - 2 * corner);
  if (from_left <= from_up && from_left <= from_corner) return left;
  return from_up <= from_corner ? up : corner;
}

int predict(filter kind, int left, int up, int corner) {
  switch (kind) {
    case filter::sub:
      return left;
    case filter::up:
      return up;
    case filter::average:
      return (left + up) / 2;
    case filter::paeth:
      return paeth(left, up, corner);
    default:
      return 0;
  }
}

}  // namespace

void unfilter_portable(filtered_rows const& rows) {
  std::ptrdiff_t const step = rows.pixel_bytes;
  std::ptrdiff_t const swap = rows.swap_pairs ? 1 : 0;
  for (std::ptrdiff_t y = 0; y < rows.count; ++y) {
    auto const* const in = rows.in + y * (rows.row_bytes + 1) + 1;
    auto* const out = rows.out + y * rows.out_stride;
    auto const* const above = y == 0 ? rows.above : out - rows.out_stride;
    auto const kind = static_cast<filter>(in[-1]);
    for (std::ptrdiff_t i = 0; i < rows.row_bytes; ++i) {
      out[i] = in[i ^ swap] + (i < step ? predict(kind, 0, above[i], 0)
                                        : predict(kind, out[i - step], above[i], above[i - step]));
    }
  }
}

std::span<unfilter_function* const> unfilter_versions() {
#ifdef __x86_64__
  static constexpr std::array versions{unfilter_portable, unfilter_16, unfilter_32, unfilter_64};
  bool const has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  if (has_avx512) return versions;
  if (__builtin_cpu_supports("avx2")) return std::span{versions}.first(3);
  return std::span{versions}.first(__builtin_cpu_supports("ssse3") ? 2 : 1);
#else
  static constexpr std::array versions{unfilter_portable, unfilter_16};
  return versions;
#endif
}

}  // namespace pxcmp::io::png
