#include "cpu/measure_span.hpp"

#include <cstdlib>
#include <cstring>
#include <utility>

namespace pxcmp::cpu {
namespace {

/// The narrowest types that a span's sums cannot overflow; narrow lanes make faster loops.
template <class Work>
using span_sum = std::conditional_t<std::is_integral_v<Work>, std::uint32_t, double>;
template <class Work>
using span_squares = std::conditional_t<sizeof(Work) == 1, std::uint32_t, sum_type<Work>>;

/// Marks the span's ignored pixels with 1. Returns false, with `flags` unset, if it has none.
bool flag_ignored(paired_rows const& rows, span pixels, std::uint8_t* flags) {
  if (rows.ignored == nullptr) return false;
  auto const first = rows.index_of(pixels.start);
  auto const* const begin = rows.ignored + first / 64;
  auto const* const end = rows.ignored + (first + pixels.count - 1) / 64 + 1;
  if (std::all_of(begin, end, [](std::uint64_t word) { return word == 0; })) return false;
  for (int i = 0; i < pixels.count; ++i) flags[i] = rows.ignores(first + i) ? 1 : 0;
  return true;
}

/// Adds one channel to the sums, and raises each pixel's peak to that channel's distance.
template <class Work>
void add_channel(Work const* __restrict a, Work const* __restrict b, int count,
                 Work* __restrict peaks, distances<Work>& all) {
  span_sum<Work> sum = 0;
  span_squares<Work> squares = 0;
  if constexpr (std::is_integral_v<Work>) {
    // Written apart, with the difference as an int, these become psadbw and pmaddwd.
    for (int i = 0; i < count; ++i) {
      sum += std::abs(int{a[i]} - int{b[i]});
      peaks[i] = std::max(peaks[i], distance(a[i], b[i]));
    }
    if (sum == 0) return;
    using signed_gap = std::conditional_t<sizeof(Work) == 1, std::int16_t, std::uint32_t>;
    for (int i = 0; i < count; ++i) {
      auto const gap = static_cast<signed_gap>(a[i] - b[i]);
      squares += gap * gap;
    }
  } else {
#pragma omp simd reduction(+ : sum, squares)
    for (int i = 0; i < count; ++i) {
      auto const gap = distance(a[i], b[i]);
      sum += gap;
      squares += gap * gap;
      peaks[i] = gap > peaks[i] ? gap : peaks[i];
    }
  }
  all.sum += sum;
  all.squares += squares;
}

/// Distances are never negative or NaN, so their bits order them, and integer maxima vectorise.
template <class Work>
Work largest(Work const* peaks, int count) {
  using bits = std::conditional_t<std::is_integral_v<Work>, Work, std::int64_t>;
  bits most = 0;
  for (int i = 0; i < count; ++i) most = std::max(most, load<bits>(peaks + i));
  return load<Work>(&most);
}

/// Adds the pixels whose peak is over the tolerance, of which there is at least one.
template <class Work>
void add_changes(paired_rows const& rows, span pixels, Work const* peaks, scan_result& result) {
  auto const limit = threshold<Work>(rows.tolerance);
  span_array<Work, std::uint8_t> flags;
  std::uint16_t count = 0;
  for (int i = 0; i < pixels.count; ++i) flags[i] = peaks[i] > limit ? 1 : 0;
  for (int i = 0; i < pixels.count; ++i) count += flags[i];

  auto const* const end = flags.data() + pixels.count;
  auto const* row = flags.data();
  for (auto [x, y] = pixels.start; row < end; x = 0, ++y) {
    auto const length = std::min<std::int64_t>(rows.width - x, end - row);
    if (auto const* left = static_cast<std::uint8_t const*>(std::memchr(row, 1, length))) {
      auto const* right = static_cast<std::uint8_t const*>(memrchr(row, 1, length));
      point const first{x + (left - row), y};
      result.counts.add_changes(std::exchange(count, 0), rows.index_of(first),
                                bounds::between(first, {x + (right - row), y}));
    }
    row += length;
  }
}

template <class Work>
void measure_span(paired_rows const& rows, span pixels, scan_result& result) {
  span_array<Work, std::uint8_t> ignored;
  bool const masked = flag_ignored(rows, pixels, ignored.data());
  span_array<Work> peaks;
  std::fill_n(peaks.data(), pixels.count, Work{0});

  distances<Work> all;
  for (std::int32_t c = 0; c < rows.channel_count; ++c) {
    std::array<span_array<Work>, 2> scratch;
    std::array<Work const*, 2> samples{};
    // A loop, so that the many gathers are inlined once.
#pragma GCC unroll 1
    for (int side = 0; side < 2; ++side) {
      auto const& channel = side == 0 ? rows.channels[c].a : rows.channels[c].b;
      samples[side] = read_span(channel, pixels, rows.top, scratch[side]);
    }
    auto [a, b] = samples;
    if (masked) {
      for (int i = 0; i < pixels.count; ++i) {
        Work const one = a[i];
        Work const other = b[i];
        scratch[1][i] = ignored[i] != 0 ? one : other;
      }
      b = scratch[1].data();
    }
    add_channel(a, b, pixels.count, peaks.data(), all);
  }
  if (all.sum == 0) return;

  result.differs = true;
  result.counts.sum += all.sum;
  result.counts.squares += all.squares;
  auto const peak = largest(peaks.data(), pixels.count);
  auto const start = rows.index_of(pixels.start);
  if (result.counts.is_beaten_by(peak, start)) {
    result.counts.offer_worst(
        peak, start + (std::find(peaks.begin(), peaks.end(), peak) - peaks.begin()));
  }
  if (peak > threshold<Work>(rows.tolerance)) add_changes(rows, pixels, peaks.data(), result);
}

template <class Work>
span_measurer measurer_for(instruction_set set) {
  return {compiled_for<&measure_span<Work>>(set), span_pixels<Work>};
}

}  // namespace

span_measurer find_span_measurer(work_type work, instruction_set set) {
  if (work == work_type::u8) return measurer_for<std::uint8_t>(set);
  if (work == work_type::u16) return measurer_for<std::uint16_t>(set);
  return measurer_for<double>(set);
}

}  // namespace pxcmp::cpu
