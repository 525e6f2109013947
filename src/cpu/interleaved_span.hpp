// Reading all channels of a span at once, as they lie. That is twice as fast as taking them apart.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "cpu/span.hpp"

namespace pxcmp::cpu {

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

/// The same for any number, using the gaps as scratch space. Each gap takes in more and more of
/// those after it, which vectorises.
template <class Gaps, class Work>
void fold_channels(Gaps& spoilt, int channels, int count, Work* __restrict peaks) {
  Work* gaps = spoilt.data();
  if (channels == 3) return fold<3>(gaps, count, peaks);
  if (channels == 4) return fold<4>(gaps, count, peaks);
  if (channels == 2) return fold<2>(gaps, count, peaks);
  Gaps spare;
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
inline void prefetch_beyond(channel_rows const& samples, span pixels, std::int64_t top) {
  constexpr std::uintptr_t ahead = 4096;
  auto const start = reinterpret_cast<std::uintptr_t>(samples.address(pixels.start, top)) + ahead;
  for (int offset = 0; offset < pixels.count * samples.step; offset += 64) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be formed beyond the image.
    __builtin_prefetch(reinterpret_cast<void const*>(start + offset));
  }
}

/// Calls `visit(a, b, done, count)` with the samples of `count` pixels, from number `done` on,
/// until the span is used up. The task must be interleaved.
template <class Work, class Visit>
void for_interleaved(span_task const& task, span pixels, Visit visit) {
  int const channels = task.rows.channel_count;
  int const piece =
      static_cast<int>(std::bit_floor(static_cast<unsigned>(span_pixels<Work> / channels)));
  std::array<span_array<Work>, 2> scratch;
  for (int done = 0; done < pixels.count; done += piece) {
    int const count = std::min(piece, pixels.count - done);
    span const samples{{(pixels.start.x + done) * channels, pixels.start.y}, count * channels};
    prefetch_beyond(task.interleaved->a, samples, task.rows.top);
    prefetch_beyond(task.interleaved->b, samples, task.rows.top);
    visit(read_span(task, task.interleaved->a, samples, scratch[0]),
          read_span(task, task.interleaved->b, samples, scratch[1]), done, count);
  }
}

}  // namespace pxcmp::cpu
