// How one pixel of two strips is compared, whatever their layouts. Both back ends compile this.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/sample_rule.hpp"
#include "core/scan_rule.hpp"
#include "core/tally.hpp"

namespace pxcmp {

/// The column and row of `index` in rows of `width`.
PXCMP_HOST_DEVICE inline point divide(std::int64_t index, std::int64_t width) {
  auto const y = static_cast<std::int64_t>(static_cast<std::uint64_t>(index) / width);
  return {index - y * width, y};
}

/// One channel of one strip, with its way to the common units.
struct channel_rows {
  /// The sample in column 0 of the strip's top row.
  std::byte const* data = nullptr;
  std::int64_t stride = 0;
  /// Bytes from one sample to the next in a row.
  std::int32_t step = 0;
  sample_type type = sample_type::u8;
  std::uint8_t shift_x = 0;
  std::uint8_t shift_y = 0;
  widening widen;

  /// `top` is the strip's top row. Rows count from the top of the frame.
  [[nodiscard]] PXCMP_HOST_DEVICE std::byte const* address(point place, std::int64_t top) const {
    return data + ((place.y >> shift_y) - (top >> shift_y)) * stride + (place.x >> shift_x) * step;
  }

  template <class Work>
  [[nodiscard]] PXCMP_HOST_DEVICE Work sample(point place, std::int64_t top) const {
    auto value = with_stored_type(type, [&]<class Stored>(Stored) -> Work {
      if constexpr (holds<Work, Stored>) {
        return static_cast<Work>(value_of(load<Stored>(address(place, top))));
      } else {
        return 0;
      }
    });
    with_widening<Work>(widen, [&](auto widened) { value = widened(value); });
    return value;
  }
};

enum class pair_side : std::uint8_t { a, b };

/// The pixels across and down that share one stored sample of a channel in both images. Such cells
/// tile the frame from its top left corner.
struct sample_cell {
  std::int32_t width = 1;
  std::int32_t height = 1;

  [[nodiscard]] PXCMP_HOST_DEVICE bool is_one_pixel() const { return width == 1 && height == 1; }

  /// The top left pixel of the cell that holds `place`.
  [[nodiscard]] PXCMP_HOST_DEVICE point corner_of(point place) const {
    return {round_down(place.x, width), round_down(place.y, height)};
  }

  bool operator==(sample_cell const&) const = default;

 private:
  /// A side is nearly always a power of two, which needs no division.
  PXCMP_HOST_DEVICE static std::int64_t round_down(std::int64_t value, std::int32_t side) {
    auto const narrow = static_cast<std::int32_t>(value);
    return (side & (side - 1)) == 0 ? narrow & -side : narrow - narrow % side;
  }
};

struct channel_pair {
  channel_rows a;
  channel_rows b;
  sample_cell cell;

  [[nodiscard]] PXCMP_HOST_DEVICE channel_rows const& of(pair_side side) const {
    return side == pair_side::a ? a : b;
  }
};

/// A channel's number and its two widened values at one pixel.
struct sample_pair {
  std::int32_t channel = 0;
  double a = 0;
  double b = 0;
};

/// The same rows of two images and what counts as a change in them. It owns nothing.
struct paired_rows : scan_rule {
  channel_pair const* channels = nullptr;
  std::int32_t channel_count = 0;
  /// Of the whole frame.
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t top = 0;
  std::int64_t rows = 0;
  /// The words of a `pixel_mask` for the whole frame, or null.
  std::uint64_t const* ignored = nullptr;

  [[nodiscard]] PXCMP_HOST_DEVICE std::int64_t index_of(point place) const {
    return place.y * width + place.x;
  }
  [[nodiscard]] PXCMP_HOST_DEVICE std::int64_t end_index() const { return (top + rows) * width; }
  [[nodiscard]] PXCMP_HOST_DEVICE point place_of(std::int64_t index) const {
    return divide(index, width);
  }

  /// A bit for each of `count` pixels, at most 64, from `index` on: set if it is ignored.
  [[nodiscard]] PXCMP_HOST_DEVICE std::uint64_t ignored_bits(std::int64_t index, int count) const {
    if (ignored == nullptr) return 0;
    int const offset = static_cast<int>(index & 63);
    auto bits = ignored[index >> 6] >> offset;
    if (offset + count > 64) bits |= ignored[(index >> 6) + 1] << (64 - offset);
    return bits & ~std::uint64_t{0} >> (64 - count);
  }
  [[nodiscard]] PXCMP_HOST_DEVICE bool ignores(std::int64_t index) const {
    return ignored_bits(index, 1) != 0;
  }

  /// A stored sample enters the sums once, at the first pixel of its cell that is not ignored.
  /// Whether `place`, which must not be ignored, is that pixel.
  [[nodiscard]] PXCMP_HOST_DEVICE bool leads_cell(sample_cell cell, point place) const {
    if (cell.is_one_pixel()) return true;
    auto const corner = cell.corner_of(place);
    auto const right = corner.x + cell.width < width ? corner.x + cell.width : width;
    // Going backwards, each ignored pixel is passed by one search only.
    while (place.x > corner.x || place.y > corner.y) {
      place = place.x > corner.x ? point{place.x - 1, place.y} : point{right - 1, place.y - 1};
      if (!ignores(index_of(place))) return false;
    }
    return true;
  }

  /// The distances over all channels of one pixel; none if it is ignored. The peak is of all its
  /// channels, and the sums are of those whose cell it leads.
  template <class Work>
  [[nodiscard]] PXCMP_HOST_DEVICE distances<Work> measure(point place) const {
    distances<Work> pixel;
    if (ignores(index_of(place))) return pixel;
    for (std::int32_t c = 0; c < channel_count; ++c) {
      auto const& pair = channels[c];
      auto const gap = distance(pair.a.sample<Work>(place, top), pair.b.sample<Work>(place, top));
      if (gap > pixel.peak) pixel.peak = gap;
      if (gap > 0 && leads_cell(pair.cell, place)) pixel.add(gap);
    }
    return pixel;
  }
};

/// A `limit` that asks for the channel that differs most.
inline constexpr double no_limit = std::numeric_limits<double>::infinity();

/// The channel to report for a pixel: the first that differs by more than `limit`, or else the
/// first of those that differ most. `samples(c)` gives the `sample_pair` of channel `c`.
template <class Samples>
[[nodiscard]] sample_pair channel_beyond(double limit, std::int32_t channels, Samples samples) {
  sample_pair found;
  double largest = -1;
  for (std::int32_t c = 0; c < channels && largest <= limit; ++c) {
    auto const pair = samples(c);
    if (auto const gap = distance(pair.a, pair.b); gap > largest) {
      largest = gap;
      found = pair;
    }
  }
  return found;
}

}  // namespace pxcmp
