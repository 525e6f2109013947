#include "cpu/span.hpp"

namespace pxcmp::cpu {
namespace {

/// `Step` is the distance between samples, in samples, or 0 to take `step_bytes`.
template <class Stored, int Step, class Work>
void gather(std::byte const* __restrict from, std::int64_t step_bytes, int count,
            Work* __restrict to) {
  auto const step = Step != 0 ? Step * std::int64_t{sizeof(Stored)} : step_bytes;
  for (std::int64_t i = 0; i < count; ++i) {
    to[i] = static_cast<Work>(value_of(load<Stored>(from + i * step)));
  }
}

/// Reads `count` stored samples from `from` on, and widens them.
template <class Work>
void read_samples(channel_rows const& channel, std::byte const* from, int count, Work* to) {
  if (channel.widen.how != widening::kind::constant) {
    with_stored_type(channel.type, [&]<class Stored>(Stored) {
      if constexpr (holds<Work, Stored>) {
        auto const step = channel.step;
        if (step == sizeof(Stored)) return gather<Stored, 1>(from, step, count, to);
        if (step == 2 * sizeof(Stored)) return gather<Stored, 2>(from, step, count, to);
        if (step == 3 * sizeof(Stored)) return gather<Stored, 3>(from, step, count, to);
        if (step == 4 * sizeof(Stored)) return gather<Stored, 4>(from, step, count, to);
        gather<Stored, 0>(from, step, count, to);
      }
    });
  }
  with_widening<Work>(channel.widen, [&](auto widened) {
    for (int i = 0; i < count; ++i) to[i] = widened(to[i]);
  });
}

template <class Work>
Work const* read_pixels(channel_rows const& channel, span pixels, std::int64_t top,
                        span_array<Work>& scratch) {
  auto const* const from = channel.address(pixels.start, top);
  auto const shift = channel.shift_x;
  if (std::is_integral_v<Work> && size_of(channel.type) == sizeof(Work) &&
      channel.step == sizeof(Work) && shift == 0 && channel.widen.how == widening::kind::none &&
      reinterpret_cast<std::uintptr_t>(from) % sizeof(Work) == 0) {
    return reinterpret_cast<Work const*>(from);
  }
  span_array<Work> subsampled;
  int const stored = (pixels.count + (1 << shift) - 1) >> shift;
  read_samples(channel, from, stored, shift == 0 ? scratch.data() : subsampled.data());
  if (shift == 1) {
    for (int i = 0; i < stored; ++i) scratch[2 * i] = scratch[2 * i + 1] = subsampled[i];
  } else if (shift == 2) {
    for (int i = 0; i < stored; ++i) {
      scratch[4 * i] = scratch[4 * i + 1] = scratch[4 * i + 2] = scratch[4 * i + 3] = subsampled[i];
    }
  } else if (shift > 2) {
    for (int i = 0; i < pixels.count; ++i) scratch[i] = subsampled[i >> shift];
  }
  return scratch.data();
}

}  // namespace

template <class Work>
Work const* read_span(span_task const& task, channel_rows const& channel, span pixels,
                      span_array<Work>& scratch) {
  return compiled_for<&read_pixels<Work>>(task.set)(channel, pixels, task.rows.top, scratch);
}

template std::uint8_t const* read_span(span_task const&, channel_rows const&, span,
                                       span_array<std::uint8_t>&);
template std::uint16_t const* read_span(span_task const&, channel_rows const&, span,
                                        span_array<std::uint16_t>&);
template double const* read_span(span_task const&, channel_rows const&, span, span_array<double>&);

}  // namespace pxcmp::cpu
