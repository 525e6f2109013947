#include "cpu/measure_span.hpp"

#include <cstdlib>
#include <cstring>
#include <utility>

#include "cpu/forgive_span.hpp"

namespace pxcmp::cpu {
namespace {

/// The narrowest types that a span's sums cannot overflow; narrow lanes make faster loops.
template <class Work>
using span_sum = std::conditional_t<std::is_integral_v<Work>, std::uint32_t, double>;
template <class Work>
using span_squares = std::conditional_t<sizeof(Work) == 1, std::uint32_t, sum_type<Work>>;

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

/// The same without the sums.
template <class Work>
void raise_peaks(Work const* __restrict a, Work const* __restrict b, int count,
                 Work* __restrict peaks) {
  for (int i = 0; i < count; ++i) {
    auto const gap = distance(a[i], b[i]);
    peaks[i] = gap > peaks[i] ? gap : peaks[i];
  }
}

/// False only if each cell that `pixels` touch is led by its corner.
bool may_ignore_corners(paired_rows const& rows, sample_cell cell, span pixels) {
  auto const corner = cell.corner_of(pixels.start);
  return is_near_ignored(rows, rows.index_of(corner), pixels.start.x + pixels.count - corner.x);
}

/// Sets a flag for each pixel that leads its cell, and perhaps for ignored ones. Returns false if
/// it set none.
bool flag_leaders(paired_rows const& rows, sample_cell cell, span pixels, std::uint8_t* flags) {
  constexpr int piece = 64;
  auto const [left, y] = pixels.start;
  auto const corner = cell.corner_of(pixels.start);
  bool any = corner.y == y;
  if (any && cell.width == 2 && corner.x == left) {
    for (int i = 0; i < pixels.count; ++i) flags[i] = ~i & 1;
  } else {
    std::fill_n(flags, pixels.count, 0);
    for (auto i = corner.x - left; any && i < pixels.count; i += cell.width) {
      if (i >= 0) flags[i] = 1;
    }
  }
  // Another pixel leads only where the corner is ignored, which is along the edge of a mask.
  for (int start = 0; rows.ignored != nullptr && start < pixels.count; start += piece) {
    point const first{left + start, y};
    int const count = std::min(piece, pixels.count - start);
    auto const all = ~std::uint64_t{0} >> (piece - count);
    auto cornerless = rows.ignored_bits(rows.index_of({first.x, corner.y}), count);
    for (int i = 1; i < std::min(cell.width, piece); ++i) cornerless |= cornerless << 1;
    if (cell.corner_of(first).x != first.x) cornerless = all;
    if (cornerless == 0) continue;
    auto compared = all & cornerless & ~rows.ignored_bits(rows.index_of(first), count);
    for (; compared != 0; compared &= compared - 1) {
      int const i = start + std::countr_zero(compared);
      flags[i] = rows.leads_cell(cell, {left + i, y}) ? 1 : 0;
      any = any || flags[i] != 0;
    }
  }
  return any;
}

/// As `add_channel`, for all channels that are subsampled. Each stored sample raises the peak of
/// every pixel that it covers, but enters the sums once.
template <class Work>
void add_subsampled_channels(paired_rows const& rows, span_pair<Work>& samples, span pixels,
                             Work* __restrict peaks, distances<Work>& all) {
  int const halves = (pixels.count + 1) / 2;
  span_array<Work> half_peaks;
  bool any_halved = false;
  span_array<Work, std::uint8_t> leaders;
  sample_cell flagged;
  bool any_leader = false;
  span_array<Work> scratch;
  for (std::int32_t c = 0; c < rows.channel_count; ++c) {
    auto const cell = rows.channels[c].cell;
    if (cell.is_one_pixel()) continue;
    if (cell.width == 2 && samples.is_halved(c) && !may_ignore_corners(rows, cell, pixels)) {
      if (!std::exchange(any_halved, true)) std::fill_n(half_peaks.data(), halves, Work{0});
      auto const [a, b] = samples.read_halved(c);
      if (cell.corner_of(pixels.start).y == pixels.start.y) {
        add_channel(a, b, halves, half_peaks.data(), all);
      } else {
        raise_peaks(a, b, halves, half_peaks.data());
      }
      continue;
    }
    auto const [a, b] = samples.read(c);
    raise_peaks(a, b, pixels.count, peaks);
    if (std::exchange(flagged, cell) != cell) {
      any_leader = flag_leaders(rows, cell, pixels, leaders.data());
    }
    if (!any_leader) continue;
    for (int i = 0; i < pixels.count; ++i) {
      Work const one = a[i];
      Work const other = b[i];
      scratch[i] = leaders[i] != 0 ? other : one;
    }
    add_channel(a, scratch.data(), pixels.count, peaks, all);
  }
  if (!any_halved) return;
  for (int i = 0; i < halves; ++i) scratch[2 * i] = scratch[2 * i + 1] = half_peaks[i];
  for (int i = 0; i < pixels.count; ++i) peaks[i] = std::max(peaks[i], scratch[i]);
}

/// The largest of each pixel's gaps, for the usual numbers of channels.
template <int Channels, class Work>
void fold(Work const* __restrict gaps, int count, Work* __restrict peaks) {
  for (int i = 0; i < count; ++i) {
    auto peak = gaps[i * Channels];
    for (int c = 1; c < Channels; ++c)
      peak = gaps[i * Channels + c] > peak ? gaps[i * Channels + c] : peak;
    peaks[i] = peak;
  }
}

/// The same for any number. Each gap takes in more and more of those after it, which vectorises.
template <class Work>
void fold(Work* gaps, int channels, int count, Work* __restrict peaks) {
  span_array<Work> spare;
  auto* wider = spare.data();
  for (int covered = 1; covered < channels; std::swap(gaps, wider)) {
    int const step = std::min(covered, channels - covered);
    covered += step;
    for (int i = 0; i <= count * channels - covered; ++i)
      wider[i] = gaps[i + step] > gaps[i] ? gaps[i + step] : gaps[i];
  }
  for (int i = 0; i < count; ++i) peaks[i] = gaps[i * channels];
}

/// Short bursts of reading, from two images in turn, hide their pattern from the processor's own
/// prefetcher.
void prefetch_beyond(channel_rows const& samples, span pixels, std::int64_t top) {
  constexpr std::uintptr_t ahead = 4096;
  auto const start = reinterpret_cast<std::uintptr_t>(samples.address(pixels.start, top)) + ahead;
  for (int offset = 0; offset < pixels.count * samples.step; offset += 64) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be formed beyond the image.
    __builtin_prefetch(reinterpret_cast<void const*>(start + offset));
  }
}

/// All channels at once, as they lie. That is twice as fast as taking them apart first.
template <class Work>
void add_interleaved(span_task const& task, span pixels, Work* peaks, distances<Work>& all) {
  int const channels = task.rows.channel_count;
  int const piece =
      static_cast<int>(std::bit_floor(static_cast<unsigned>(span_pixels<Work> / channels)));
  std::array<span_array<Work>, 2> scratch;
  span_array<Work> gaps;
  for (int done = 0; done < pixels.count; done += piece) {
    int const count = std::min(piece, pixels.count - done);
    span const samples{{(pixels.start.x + done) * channels, pixels.start.y}, count * channels};
    prefetch_beyond(task.interleaved->a, samples, task.rows.top);
    prefetch_beyond(task.interleaved->b, samples, task.rows.top);
    std::fill_n(gaps.data(), samples.count, Work{0});
    add_channel(read_span(task, task.interleaved->a, samples, scratch[0]),
                read_span(task, task.interleaved->b, samples, scratch[1]), samples.count,
                gaps.data(), all);
    if (channels == 3) {
      fold<3>(gaps.data(), count, peaks + done);
    } else if (channels == 4) {
      fold<4>(gaps.data(), count, peaks + done);
    } else if (channels == 2) {
      fold<2>(gaps.data(), count, peaks + done);
    } else {
      fold(gaps.data(), channels, count, peaks + done);
    }
  }
}

/// Distances are never negative or NaN, so their bits order them, and integer maxima vectorise.
template <class Work>
Work largest(Work const* peaks, int count) {
  using bits = std::conditional_t<std::is_integral_v<Work>, Work, std::int64_t>;
  bits most = 0;
  for (int i = 0; i < count; ++i) most = std::max(most, load<bits>(peaks + i));
  return load<Work>(&most);
}

/// Adds the `count` pixels of a span whose flags are 1. It may cross many rows of a narrow image.
void add_flagged(paired_rows const& rows, span pixels, std::uint8_t const* flags, int count,
                 scan_result& result) {
  auto const start = rows.index_of(pixels.start);
  auto const position = [&](void const* flag) {
    return static_cast<std::uint8_t const*>(flag) - flags;
  };
  auto const next_from = [&](std::int64_t i) {
    return position(std::memchr(flags + i, 1, pixels.count - i));
  };
  auto const first = next_from(0);
  auto const last = position(memrchr(flags, 1, pixels.count));
  auto const last_place = rows.place_of(start + last);
  auto area = bounds::between(last_place, last_place);
  area.merge(result.counts.box);
  for (auto left = first;;) {
    auto const place = rows.place_of(start + left);
    auto const row_end = std::min(left + rows.width - place.x, last + 1);
    auto const right = position(memrchr(flags + left, 1, row_end - left));
    area.merge(bounds::between(place, {place.x + right - left, place.y}));
    if (right == last || (area.left == 0 && area.right == rows.width - 1)) break;
    left = next_from(row_end);
  }
  result.counts.add_changes(count, start + first, area);
}

/// Adds the pixels whose peak is over the tolerance and which are not forgiven.
template <class Work>
void add_changes(span_task const& task, span pixels, Work const* peaks, scan_result& result) {
  auto const& rows = task.rows;
  auto const limit = threshold<Work>(rows.tolerance);
  span_array<Work, std::uint8_t> flags;
  for (int i = 0; i < pixels.count; ++i) flags[i] = peaks[i] > limit ? 1 : 0;
  if (rows.look.forgives()) forgive_span(task, pixels, flags.data());
  std::uint16_t count = 0;
  for (int i = 0; i < pixels.count; ++i) count += flags[i];
  if (task.marks != nullptr) {
    std::copy_n(flags.data(), pixels.count,
                task.marks + rows.index_of({pixels.start.x, pixels.start.y - rows.top}));
  }

  if (count > 0) add_flagged(rows, pixels, flags.data(), count, result);
}

template <class Work>
void measure(span_task const& task, span pixels, scan_result& result) {
  auto const& rows = task.rows;
  span_pair<Work> samples{task, pixels};
  span_array<Work> peaks;
  distances<Work> all;
  bool is_subsampled = false;
  if (task.interleaved && !samples.is_masked()) {
    add_interleaved(task, pixels, peaks.data(), all);
  } else {
    std::fill_n(peaks.data(), pixels.count, Work{0});
    for (std::int32_t c = 0; c < rows.channel_count; ++c) {
      if (!rows.channels[c].cell.is_one_pixel()) {
        is_subsampled = true;
        continue;
      }
      auto const [a, b] = samples.read(c);
      add_channel(a, b, pixels.count, peaks.data(), all);
    }
    if (is_subsampled) add_subsampled_channels(rows, samples, pixels, peaks.data(), all);
  }
  // A subsampled channel may differ here, and be summed in another row.
  auto const peak = all.sum != 0 || is_subsampled ? largest(peaks.data(), pixels.count) : Work{0};
  if (peak == 0) return;

  result.differs = true;
  result.counts.sum += all.sum;
  result.counts.squares += all.squares;
  auto const start = rows.index_of(pixels.start);
  if (result.counts.is_beaten_by(peak, start)) {
    result.counts.offer_worst(
        peak, start + (std::find(peaks.begin(), peaks.end(), peak) - peaks.begin()));
  }
  if (peak > threshold<Work>(rows.tolerance)) add_changes(task, pixels, peaks.data(), result);
}

template <class Work>
bool all_within(std::byte const* a, std::byte const* b, std::int64_t bytes, double tolerance) {
  Work most = 0;
  for (std::int64_t i = 0; i < bytes / std::int64_t{sizeof(Work)}; ++i) {
    most = std::max(most,
                    distance(load<Work>(a + i * sizeof(Work)), load<Work>(b + i * sizeof(Work))));
  }
  return most <= threshold<Work>(tolerance);
}

}  // namespace

bool are_near(span_task const& task, std::byte const* a, std::byte const* b, std::int64_t bytes) {
  auto* const check = task.work == work_type::u8
                          ? compiled_for<&all_within<std::uint8_t>>(task.set)
                          : compiled_for<&all_within<std::uint16_t>>(task.set);
  return check(a, b, bytes, task.rows.tolerance);
}

void measure_span(span_task const& task, span pixels, scan_result& result) {
  with_work_type(task.work, [&]<class Work>(Work) {
    compiled_for<&measure<Work>>(task.set)(task, pixels, result);
  });
}

}  // namespace pxcmp::cpu
