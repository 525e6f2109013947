#include "cpu/measure_span.hpp"

#include <cstdlib>
#include <cstring>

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

/// The same for all channels that are subsampled, at half the cost. `count` is in samples.
template <class Work>
void add_halved_channels(span_pair<Work>& samples, int channels, int count, Work* __restrict peaks,
                         distances<Work>& all) {
  span_array<Work> own_peaks;
  distances<Work> own;
  for (std::int32_t c = 0; c < channels; ++c) {
    if (!samples.is_halved(c)) continue;
    if (own.sum == 0) std::fill_n(own_peaks.data(), count, Work{0});
    auto const [a, b] = samples.read_halved(c);
    add_channel(a, b, count, own_peaks.data(), own);
  }
  if (own.sum == 0) return;
  all.sum += 2 * own.sum;
  all.squares += 2 * own.squares;
  span_array<Work> doubled;
  for (int i = 0; i < count; ++i) doubled[2 * i] = doubled[2 * i + 1] = own_peaks[i];
  for (int i = 0; i < 2 * count; ++i) peaks[i] = std::max(peaks[i], doubled[i]);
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
  if (task.interleaved && !samples.is_masked()) {
    add_interleaved(task, pixels, peaks.data(), all);
  } else {
    std::fill_n(peaks.data(), pixels.count, Work{0});
    for (std::int32_t c = 0; c < rows.channel_count; ++c) {
      if (samples.is_halved(c)) continue;
      auto const [a, b] = samples.read(c);
      add_channel(a, b, pixels.count, peaks.data(), all);
    }
    add_halved_channels(samples, rows.channel_count, pixels.count / 2, peaks.data(), all);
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
