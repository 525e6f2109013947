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
/// How far each row trails. With two, handing a pixel down a lane never holds up the next step.
constexpr int skew = 2;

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

[[gnu::always_inline]] inline bytes lesser(bytes a, bytes b) { return a < b ? a : b; }
[[gnu::always_inline]] inline bytes greater(bytes a, bytes b) { return a < b ? b : a; }

/// Paeth's predictor without leaving 8 bits. It is `corner` if that lies in the middle third
/// between the other two, and otherwise whichever of them is further from it.
[[gnu::always_inline]] inline bytes paeth(bytes left, bytes up, bytes corner) {
  bytes const low = lesser(left, up);
  bytes const high = greater(left, up);
  bytes const below = greater(corner, low) - low;
  bytes const above = greater(corner, high) - corner;
  bytes const near = lesser(below, above);
  bytes const far = greater(below, above);
  bytes const further = below == near ? high : low;
  return near <= far - near ? further : corner;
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
    bytes const left = last_ & uses_left_;
    bytes const up =
        bytes(shuffle<lanes, handed_down>(cells{} + above_first_row, cells(before_last_))) &
        uses_up_;
    before_last_ = last_;
    if constexpr (Costly) {
      // With the unused neighbours zeroed, Paeth's predictor is also None, Sub and Up.
      bytes const mean = (left & up) + ((left ^ up) >> 1);
      last_ = bytes(filtered) + (averages_ != 0 ? mean : paeth(left, up, corner_));
      corner_ = up & uses_corner_;
    } else {
      last_ = bytes(filtered) + up + left;
    }
    return cells(last_);
  }

  cells starts_;
  bytes uses_left_;
  bytes uses_up_;
  bytes uses_corner_;
  bytes averages_;
  bytes last_{};
  bytes before_last_{};
  bytes corner_{};
};

constexpr int pair_swapped(int i) { return i ^ 1; }

/// Rows with the filters None and Up only, which need no wavefront.
template <bool Swap>
void restore_columns(filtered_rows const& rows, std::ptrdiff_t count) {
  auto const row_bytes = rows.row_bytes;
  for (std::ptrdiff_t y = 0; y < count; ++y) {
    auto const* const in = rows.in + y * (row_bytes + 1) + 1;
    auto* const out = rows.out + y * rows.out_stride;
    auto const* const above = y == 0 ? rows.above : out - rows.out_stride;
    bool const adds = static_cast<filter>(in[-1]) == filter::up;
    for (std::ptrdiff_t i = 0; i < row_bytes; i += vector_bytes) {
      auto value = load<bytes>(in + i);
      if constexpr (Swap) value = shuffle<vector_bytes, pair_swapped>(value, value);
      if (adds) value += load<bytes>(above + i);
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
    } else if (has_sub) {
      wavefront<PixelBytes, Swap, false>::restore(rows);
    } else {
      restore_columns<Swap>(rows, count);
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
