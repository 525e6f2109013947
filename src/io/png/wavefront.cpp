// Unfiltering with one row in each lane of a vector. Compiled once for each vector width.
//
// A pixel needs its left neighbour, so along one row there is nothing to do in parallel. It needs
// only two pixels of the row above, though: if each row trails the one above it by a few pixels,
// all rows can take a step at once, each with its own filter.
//
// This file calls no inline function from elsewhere, lest the linker keep a copy that was compiled
// for instructions which the processor lacks.

#include <cstring>
#include <type_traits>
#include <utility>

#include "io/png/unfilter.hpp"

namespace pxcmp::io::png {
namespace {

constexpr int vector_bytes = PXCMP_VECTOR_BYTES;
/// Shuffles are cheap within parts of this size.
constexpr int part_bytes = 16;
/// How far each row trails. With four, a step waits for little but its left neighbour.
constexpr int skew = 4;

template <class Element, int Bytes = vector_bytes>
struct vector_of {
  using type [[gnu::vector_size(Bytes)]] = Element;
};
template <int Bytes>
using bytes_of = typename vector_of<std::uint8_t, Bytes>::type;
using bytes = bytes_of<vector_bytes>;

/// Element `i` of the result is element `Pick(i)` of `a` followed by `b`.
template <int Count, int (*Pick)(int), class Vector>
[[gnu::always_inline]] inline auto shuffle(Vector a, Vector b) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return __builtin_shufflevector(a, b, std::integral_constant<int, Pick(I)>::value...);
  }
  (std::make_integer_sequence<int, Count>{});
}

template <int Start>
constexpr int counting_from(int i) {
  return Start + i;
}

template <class Value>
[[gnu::always_inline]] inline Value load(std::uint8_t const* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

/// A vector whose parts lie `stride` bytes apart.
template <int Bytes>
[[gnu::always_inline]] inline bytes_of<Bytes> load_parts(std::uint8_t const* from,
                                                         std::ptrdiff_t stride) {
  if constexpr (Bytes == part_bytes) {
    return load<bytes_of<Bytes>>(from);
  } else {
    constexpr int half = Bytes / 2;
    return shuffle<Bytes, counting_from<0>>(
        load_parts<half>(from, stride),
        load_parts<half>(from + half / part_bytes * stride, stride));
  }
}

template <int Bytes>
[[gnu::always_inline]] inline void store_parts(bytes_of<Bytes> value, std::uint8_t* to,
                                               std::ptrdiff_t stride) {
  if constexpr (Bytes == part_bytes) {
    std::memcpy(to, &value, Bytes);
  } else {
    constexpr int half = Bytes / 2;
    store_parts<half>(shuffle<half, counting_from<0>>(value, value), to, stride);
    store_parts<half>(shuffle<half, counting_from<half>>(value, value),
                      to + half / part_bytes * stride, stride);
  }
}

/// Subtracts, and stops at zero.
[[gnu::always_inline]] inline bytes less(bytes a, bytes b) { return (a < b ? b : a) - b; }

/// Paeth's predictor in 8 bits, with nearly all the work done before `left` is known.
///
/// Mirror the values so that up = corner + gap. The predictor is `left` unless that lies between
/// corner - 2 gap and `up`; in there, it is `up` from corner - gap / 2 on and `corner` below.
[[gnu::always_inline]] inline bytes paeth(bytes left, bytes up, bytes corner) {
  auto const mirror = bytes(up < corner);
  bytes const high = up ^ mirror;
  bytes const base = corner ^ mirror;
  bytes const gap = high - base;
  bytes const low = less(less(base, gap), less(gap, bytes{} + 1));
  bytes const middle = less(base, gap >> 1);
  bytes const value = left ^ mirror;
  bytes const inside = value >= middle ? up : corner;
  return value - low < high - low ? inside : left;
}

/// Restores rows of pixels of one size. `Costly` says that one has the Average or Paeth filter.
template <int PixelBytes, bool Swap, bool Costly>
class wavefront {
  /// Each pixel is padded to a cell, which is one lane.
  using cell = std::conditional_t<PixelBytes <= 4, std::uint32_t, std::uint64_t>;
  using cells = typename vector_of<cell>::type;
  static constexpr int cell_bytes = sizeof(cell);
  /// The pixels that are loaded from a row at once.
  static constexpr int block = part_bytes / cell_bytes;

 public:
  static constexpr int lanes = vector_bytes / cell_bytes;

  // The patterns of the shuffles.
  static constexpr int padded(int i) {
    int const within = i % part_bytes;
    int const byte = within % cell_bytes % PixelBytes;
    return i - within + within / cell_bytes * PixelBytes + (Swap ? byte ^ 1 : byte);
  }
  static constexpr int unpadded(int i) {
    int const within = i % part_bytes;
    return i - within + within / PixelBytes % block * cell_bytes + within % PixelBytes;
  }
  template <int Half>
  static constexpr int interleaved(int i) {
    return i - i % block + Half * block / 2 + i % block / 2 + i % 2 * lanes;
  }
  static constexpr int handed_down(int i) { return i == 0 ? lanes - 1 : lanes + i - 1; }

  /// Takes the first `lanes` rows.
  static void restore(filtered_rows const& rows) {
    auto const in_stride = rows.row_bytes + 1 - skew * PixelBytes;
    auto const out_stride = rows.out_stride - skew * PixelBytes;
    auto const steps = rows.row_bytes / PixelBytes + skew * (lanes - 1);
    auto const* in = rows.in + 1;
    auto const* above = rows.above;
    auto* out = rows.out;
    wavefront front{rows};
    for (std::ptrdiff_t x = 0; x < steps; x += block) {
      cells pixels[block];
#pragma GCC unroll 4
      for (int i = 0; i < block; ++i) {
        auto const packed = load_parts<vector_bytes>(in + i * in_stride, block * in_stride);
        pixels[i] = cells(shuffle<vector_bytes, padded>(packed, packed));
      }
      transpose(pixels);
      if (x < skew * lanes) front.clear_left_of_rows(pixels, x);
#pragma GCC unroll 4
      for (int i = 0; i < block; ++i) {
        pixels[i] = front.step(pixels[i], load<cell>(above + i * PixelBytes));
      }
      transpose(pixels);
#pragma GCC unroll 4
      for (int i = 0; i < block; ++i) {
        auto const packed = shuffle<vector_bytes, unpadded>(bytes(pixels[i]), bytes(pixels[i]));
        store_parts<vector_bytes>(packed, out + i * out_stride, block * out_stride);
      }
      in += block * PixelBytes;
      above += block * PixelBytes;
      out += block * PixelBytes;
    }
  }

 private:
  [[gnu::always_inline]] explicit wavefront(filtered_rows const& rows) {
    cells kinds{};
    cells starts{};
    for (int lane = 0; lane < lanes; ++lane) {
      starts[lane] = skew * lane;
      if (lane < rows.count) kinds[lane] = rows.in[lane * (rows.row_bytes + 1)];
    }
    auto const is = [&](filter kind) { return bytes(kinds == static_cast<cell>(kind)); };
    starts_ = starts;
    averages_ = is(filter::average);
    uses_corner_ = is(filter::paeth);
    uses_left_ = is(filter::sub) | averages_ | uses_corner_;
    uses_up_ = is(filter::up) | averages_ | uses_corner_;
  }

  /// Within each part, exchanges the index of the vector with that of the cell.
  [[gnu::always_inline]] static void transpose(cells (&square)[block]) {
#pragma GCC unroll 2
    for (int round = 1; round < block; round *= 2) {
      cells mixed[block];
#pragma GCC unroll 2
      for (int i = 0; i < block / 2; ++i) {
        mixed[2 * i] = shuffle<lanes, interleaved<0>>(square[i], square[i + block / 2]);
        mixed[2 * i + 1] = shuffle<lanes, interleaved<1>>(square[i], square[i + block / 2]);
      }
#pragma GCC unroll 4
      for (int i = 0; i < block; ++i) square[i] = mixed[i];
    }
  }

  /// A row that has not begun must yield zeros, which are what its first pixel has to its left.
  [[gnu::always_inline]] void clear_left_of_rows(cells (&pixels)[block], std::ptrdiff_t x) const {
#pragma GCC unroll 4
    for (int i = 0; i < block; ++i) pixels[i] &= cells(starts_ <= static_cast<cell>(x + i));
  }

  [[gnu::always_inline]] cells step(cells filtered, cell above_first_row) {
    bytes const left = recent_[0] & uses_left_;
    bytes const up =
        bytes(shuffle<lanes, handed_down>(cells{} + above_first_row, cells(recent_[skew - 1]))) &
        uses_up_;
#pragma GCC unroll 4
    for (int i = skew - 1; i > 0; --i) recent_[i] = recent_[i - 1];
    if constexpr (Costly) {
      // With the unused neighbours zeroed, Paeth's predictor is also None, Sub and Up.
      bytes const mean = (left & up) + ((left ^ up) >> 1);
      recent_[0] = bytes(filtered) + (averages_ != 0 ? mean : paeth(left, up, corner_));
      corner_ = up & uses_corner_;
    } else {
      recent_[0] = bytes(filtered) + up + left;
    }
    return cells(recent_[0]);
  }

  cells starts_;
  bytes uses_left_;
  bytes uses_up_;
  bytes uses_corner_;
  bytes averages_;
  /// The results of the last steps, the latest first.
  bytes recent_[skew]{};
  bytes corner_{};
};

constexpr int pair_swapped(int i) { return i ^ 1; }

using words = vector_of<std::uint32_t>::type;
constexpr int word_count = vector_bytes / 4;

template <int Distance>
constexpr int shifted(int i) {
  return word_count + i - Distance;
}
constexpr int last_word(int /*i*/) { return word_count - 1; }

/// Adds to each pixel of four bytes all those to its left in the vector.
template <int Distance = 1>
[[gnu::always_inline]] inline bytes running_sum(bytes pixels) {
  if constexpr (Distance == word_count) {
    return pixels;
  } else {
    auto const moved = shuffle<word_count, shifted<Distance>>(words{}, words(pixels));
    return running_sum<2 * Distance>(pixels + bytes(moved));
  }
}

/// Restores one row after another. That is faster than a wavefront for the filters that allow it:
/// None, Up, and Sub with pixels of four bytes.
template <bool Swap>
void restore_in_turn(filtered_rows const& rows, std::ptrdiff_t count) {
  auto const row_bytes = rows.row_bytes;
  for (std::ptrdiff_t y = 0; y < count; ++y) {
    auto const* const in = rows.in + y * (row_bytes + 1) + 1;
    auto* const out = rows.out + y * rows.out_stride;
    auto const* const above = y == 0 ? rows.above : out - rows.out_stride;
    auto const kind = static_cast<filter>(in[-1]);
    bytes carried{};
    for (std::ptrdiff_t i = 0; i < row_bytes; i += vector_bytes) {
      auto value = load<bytes>(in + i);
      if constexpr (Swap) value = shuffle<vector_bytes, pair_swapped>(value, value);
      if (kind == filter::up) value += load<bytes>(above + i);
      if (kind == filter::sub) {
        auto const sums = words(running_sum(value));
        value = bytes(sums) + carried;
        carried += bytes(shuffle<word_count, last_word>(sums, sums));
      }
      std::memcpy(out + i, &value, vector_bytes);
    }
  }
}

template <int PixelBytes, bool Swap>
void restore_groups(filtered_rows rows) {
  constexpr int lanes = wavefront<PixelBytes, Swap, true>::lanes;
  static_assert(row_group % lanes == 0);
  for (; rows.count > 0; rows.count -= lanes) {
    auto const count = rows.count < lanes ? rows.count : lanes;
    bool costly = false;
    bool has_sub = false;
    for (std::ptrdiff_t y = 0; y < count; ++y) {
      auto const kind = static_cast<filter>(rows.in[y * (rows.row_bytes + 1)]);
      costly |= kind >= filter::average;
      has_sub |= kind == filter::sub;
    }
    if (costly) {
      wavefront<PixelBytes, Swap, true>::restore(rows);
    } else if (has_sub && PixelBytes != 4) {
      wavefront<PixelBytes, Swap, false>::restore(rows);
    } else {
      restore_in_turn<Swap>(rows, count);
    }
    rows.in += lanes * (rows.row_bytes + 1);
    rows.out += lanes * rows.out_stride;
    rows.above = rows.out - rows.out_stride;
  }
}

}  // namespace

void PXCMP_UNFILTER(filtered_rows const& rows) {
  // Only a little-endian machine swaps, and there pixels of 6 and 8 bytes always need it.
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
  switch (rows.pixel_bytes) {
    case 1:
      return restore_groups<1, false>(rows);
    case 2:
      return rows.swap_pairs ? restore_groups<2, true>(rows) : restore_groups<2, false>(rows);
    case 3:
      return restore_groups<3, false>(rows);
    case 4:
      return rows.swap_pairs ? restore_groups<4, true>(rows) : restore_groups<4, false>(rows);
    case 6:
      return restore_groups<6, true>(rows);
    default:
      return restore_groups<8, true>(rows);
  }
}

}  // namespace pxcmp::io::png
