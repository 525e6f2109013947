// The distance between samples. It is here because loops that users compile measure with it too.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "pxcmp/detail/host_device.hpp"

namespace pxcmp {

/// How far apart two widened samples are. NaN equals NaN and is infinitely far from any number.
template <class Work>
PXCMP_HOST_DEVICE Work distance(Work a, Work b) {
  if constexpr (std::is_integral_v<Work>) {
    return static_cast<Work>((a > b ? a : b) - (a > b ? b : a));
  } else {
    Work const gap = std::fabs(a - b);
    // The gap is NaN for any NaN, and for equal infinities.
    bool const one_is_nan = std::isnan(a) != std::isnan(b);
    return one_is_nan ? std::numeric_limits<Work>::infinity() : gap > 0 ? gap : 0;
  }
}

/// The largest distance that is not a change, as a `Work`.
template <class Work>
PXCMP_HOST_DEVICE Work threshold(double tolerance) {
  constexpr auto largest = std::numeric_limits<Work>::max();
  return tolerance >= largest ? largest : static_cast<Work>(tolerance);
}

template <class Work>
using sum_type = std::conditional_t<std::is_integral_v<Work>, std::uint64_t, double>;

/// The largest, the sum and the sum of squares of some distances.
template <class Work>
struct distances {
  Work peak = 0;
  sum_type<Work> sum = 0;
  sum_type<Work> squares = 0;

  PXCMP_HOST_DEVICE void add(Work distance) {
    peak = distance > peak ? distance : peak;
    sum += distance;
    squares += static_cast<sum_type<Work>>(distance) * distance;
  }
};

}  // namespace pxcmp
