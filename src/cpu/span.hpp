// Reading one channel of a short run of pixels as an array, in loops that the compiler vectorises.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>

#include "core/channel_plan.hpp"
#include "core/instruction_set.hpp"
#include "core/pixel_rule.hpp"

namespace pxcmp::cpu {

/// The most pixels in a span: enough to hide the set-up, few enough to stay in the L1 cache.
template <class Work>
inline constexpr int span_pixels = sizeof(Work) == 1   ? 2048
                                   : sizeof(Work) == 2 ? 1024
                                                       : 512;

template <class Work, class Element = Work>
struct alignas(64) span_array : std::array<Element, span_pixels<Work>> {};

/// Consecutive pixels. They run on into later rows only where no row is padded or subsampled,
/// and otherwise start at a column that is a multiple of the subsampling.
struct span {
  point start;
  int count = 0;
};

/// Calls `visit` with the position and the place of each pixel whose flag is 1.
template <class Visit>
void for_flagged(paired_rows const& rows, span pixels, std::uint8_t const* flags, Visit visit) {
  auto place = pixels.start;
  for (int i = 0; i < pixels.count; ++i, ++place.x) {
    if (flags[i] == 0) {
      auto const* const next = std::memchr(flags + i, 1, pixels.count - i);
      if (next == nullptr) return;
      auto const gap = static_cast<int>(static_cast<std::uint8_t const*>(next) - (flags + i));
      i += gap;
      place.x += gap;
    }
    if (place.x >= rows.width) place = rows.place_of(rows.index_of(place));
    visit(i, place);
  }
}

/// False only if none of `count` pixels from `index` on is ignored.
inline bool is_near_ignored(paired_rows const& rows, std::int64_t index, std::int64_t count) {
  return rows.ignored != nullptr &&
         std::any_of(rows.ignored + index / 64, rows.ignored + (index + count - 1) / 64 + 1,
                     [](std::uint64_t word) { return word != 0; });
}

/// What all spans of a job share.
struct span_task {
  paired_rows rows;
  work_type work = work_type::u8;
  instruction_set set = instruction_set::baseline;
  /// As in `scan_job`.
  std::uint8_t* marks = nullptr;
  /// If each image's pixels are the same channels and nothing else, each as one channel of all its
  /// samples in turn.
  std::optional<channel_pair> interleaved;
};

/// One widened sample for each pixel of `pixels`: in `scratch`, or where they lie if that serves.
template <class Work>
Work const* read_span(span_task const& task, channel_rows const& channel, span pixels,
                      span_array<Work>& scratch);

/// Reads both images' samples over a span, one channel at a time.
template <class Work>
class span_pair {
 public:
  span_pair(span_task const& task, span pixels) : task_{task}, pixels_{pixels} {
    auto const& rows = task.rows;
    auto const first = rows.index_of(pixels.start);
    masked_ = is_near_ignored(rows, first, pixels.count);
    for (int i = 0; masked_ && i < pixels.count; i += 8) {
      auto const bits = rows.ignored_bits(first + i, std::min(8, pixels.count - i));
      // Copies the bits to all eight bytes, and keeps bit k in byte k.
      std::uint64_t const spread = bits * 0x0101'0101'0101'0101 & 0x8040'2010'0804'0201;
      std::memcpy(&ignored_[i], &spread, sizeof spread);
    }
  }

  [[nodiscard]] bool is_masked() const { return masked_; }

  /// The samples of a and of b, valid until the next call. Ignored pixels come out equal.
  std::array<Work const*, 2> read(int channel) {
    auto const* const a = read_span(task_, task_.rows.channels[channel].a, pixels_, scratch_[0]);
    auto const* const b = read_span(task_, task_.rows.channels[channel].b, pixels_, scratch_[1]);
    if (!masked_) return {a, b};
    for (int i = 0, count = pixels_.count; i < count; ++i) {
      Work const one = a[i];
      Work const other = b[i];
      scratch_[2][i] = ignored_[i] != 0 ? one : other;
    }
    return {a, scratch_[2].data()};
  }

  /// Whether each of the channel's samples, in both images, covers two of the pixels, but for an
  /// odd one at the end of a row.
  [[nodiscard]] bool is_halved(int channel) const {
    auto const& pair = task_.rows.channels[channel];
    // Sums of floats depend on their order, so those are always taken pixel by pixel.
    return std::is_integral_v<Work> && !masked_ && pair.a.shift_x == 1 && pair.b.shift_x == 1;
  }

  /// As `read`, for such a channel, with one sample for every two pixels.
  std::array<Work const*, 2> read_halved(int channel) {
    auto a = task_.rows.channels[channel].a;
    auto b = task_.rows.channels[channel].b;
    a.shift_x = b.shift_x = 0;
    span const samples{{pixels_.start.x / 2, pixels_.start.y}, (pixels_.count + 1) / 2};
    return {read_span(task_, a, samples, scratch_[0]), read_span(task_, b, samples, scratch_[1])};
  }

 private:
  static_assert(std::endian::native == std::endian::little);

  span_array<Work, std::uint8_t> ignored_;
  std::array<span_array<Work>, 3> scratch_;
  span_task const& task_;
  span pixels_;
  bool masked_ = false;
};

}  // namespace pxcmp::cpu
