// BC6H and BC7, whose results the specification fixes to the bit.

#include <array>
#include <bit>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "io/dds/blocks.hpp"
#include "io/dds/partitions.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io::dds {
namespace {

/// A block's 128 bits, from the lowest on.
class block_bits {
 public:
  explicit block_bits(std::uint8_t const* block)
      : low_{load<std::uint64_t>(block)}, high_{load<std::uint64_t>(block + 8)} {}

  /// Up to 16 bits.
  int take(int count) {
    auto const value = static_cast<int>(low_ & ((1U << count) - 1));
    low_ = low_ >> count | high_ << 1 << (63 - count);
    high_ >>= count;
    return value;
  }

 private:
  std::uint64_t low_;
  std::uint64_t high_;
};

/// For each pixel, how far it lies from its first end colour to its second, in 64ths.
using weights = std::array<int, 16>;

weights take_weights(block_bits& in, int bits, partition const& split) {
  static constexpr std::array<weights, 3> by_index{{
      {0, 21, 43, 64},
      {0, 9, 18, 27, 37, 46, 55, 64},
      {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64},
  }};
  unsigned const anchors = 1U | 1U << split.anchors[1] | 1U << split.anchors[2];
  weights taken;
  for (int i = 0; i < 16; ++i) {
    taken[i] = by_index[bits - 2][in.take(bits - static_cast<int>(anchors >> i & 1))];
  }
  return taken;
}

int blend(int from, int to, int weight) { return (from * (64 - weight) + to * weight + 32) >> 6; }

partition const& partition_of(int subsets, int number) {
  return subsets == 1 ? one_subset : (subsets == 2 ? two_subsets : three_subsets)[number];
}

/// Two for each subset, as R, G, B and A.
using end_colours = std::array<std::array<int, 4>, 6>;

struct bc7_mode {
  int subsets;
  int partition_bits;
  int rotation_bits;
  int selector_bits;
  int colour_bits;
  int alpha_bits;
  /// How many end colours share one further low bit; 0 if there is none.
  int ends_per_low_bit;
  int index_bits;
  int second_index_bits;
};

constexpr std::array<bc7_mode, 8> bc7_modes{{
    {3, 4, 0, 0, 4, 0, 1, 3, 0},
    {2, 6, 0, 0, 6, 0, 2, 3, 0},
    {3, 6, 0, 0, 5, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 2, 0},
    {1, 0, 2, 1, 5, 6, 0, 2, 3},
    {1, 0, 2, 0, 7, 8, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 4, 0},
    {2, 6, 0, 0, 5, 5, 1, 2, 0},
}};

end_colours take_bc7_ends(block_bits& in, bc7_mode const& mode) {
  auto const bits_of = [&](int channel) {
    return channel < 3 ? mode.colour_bits : mode.alpha_bits;
  };
  end_colours ends{};
  for (int c = 0; c < 4; ++c) {
    for (int e = 0; e < 2 * mode.subsets; ++e) ends[e][c] = in.take(bits_of(c));
  }
  int const extra = mode.ends_per_low_bit != 0 ? 1 : 0;
  int low_bit = 0;
  for (int e = 0; e < 2 * mode.subsets; ++e) {
    if (mode.ends_per_low_bit == 1 || e % 2 == 0) low_bit = in.take(extra);
    for (int c = 0; c < 4; ++c) {
      int const bits = bits_of(c) + extra;
      int const high = (ends[e][c] << extra | low_bit) << (8 - bits);
      ends[e][c] = bits_of(c) == 0 ? 255 : high | high >> bits;
    }
  }
  return ends;
}

struct bc6_mode {
  int code;
  int subsets;
  /// Whether the later end colours are stored as differences from the first.
  bool has_deltas;
  int first_bits;
  std::array<int, 3> later_bits;
  /// The block's fields in order. "g2:0-3 " is bits 0 to 3, in hex, of end colour 2's green.
  std::string_view fields;
};

// clang-format off
constexpr std::array<bc6_mode, 14> bc6_modes{{
    {0, 2, true, 10, {5, 5, 5},
     "g2:4 b2:4 b3:4 r0:0-9 g0:0-9 b0:0-9 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 "
     "b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3 "},
    {1, 2, true, 7, {6, 6, 6},
     "g2:5 g3:4-5 r0:0-6 b3:0-1 b2:4 g0:0-6 b2:5 b3:2 g2:4 b0:0-6 b3:3 b3:5 b3:4 r1:0-5 g2:0-3 "
     "g1:0-5 g3:0-3 b1:0-5 b2:0-3 r2:0-5 r3:0-5 "},
    {2, 2, true, 11, {5, 4, 4},
     "r0:0-9 g0:0-9 b0:0-9 r1:0-4 r0:a g2:0-3 g1:0-3 g0:a b3:0 g3:0-3 b1:0-3 b0:a b3:1 b2:0-3 "
     "r2:0-4 b3:2 r3:0-4 b3:3 "},
    {6, 2, true, 11, {4, 5, 4},
     "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:a g3:4 g2:0-3 g1:0-4 g0:a g3:0-3 b1:0-3 b0:a b3:1 b2:0-3 "
     "r2:0-3 b3:0 b3:2 r3:0-3 g2:4 b3:3 "},
    {10, 2, true, 11, {4, 4, 5},
     "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:a b2:4 g2:0-3 g1:0-3 g0:a b3:0 g3:0-3 b1:0-4 b0:a b2:0-3 "
     "r2:0-3 b3:1-2 r3:0-3 b3:4 b3:3 "},
    {14, 2, true, 9, {5, 5, 5},
     "r0:0-8 b2:4 g0:0-8 g2:4 b0:0-8 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 "
     "b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3 "},
    {18, 2, true, 8, {6, 5, 5},
     "r0:0-7 g3:4 b2:4 g0:0-7 b3:2 g2:4 b0:0-7 b3:3-4 r1:0-5 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 "
     "b3:1 b2:0-3 r2:0-5 r3:0-5 "},
    {22, 2, true, 8, {5, 6, 5},
     "r0:0-7 b3:0 b2:4 g0:0-7 g2:5 g2:4 b0:0-7 g3:5 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-5 g3:0-3 "
     "b1:0-4 b3:1 b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3 "},
    {26, 2, true, 8, {5, 5, 6},
     "r0:0-7 b3:1 b2:4 g0:0-7 b2:5 g2:4 b0:0-7 b3:5 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 "
     "b1:0-5 b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3 "},
    {30, 2, false, 6, {6, 6, 6},
     "r0:0-5 g3:4 b3:0-1 b2:4 g0:0-5 g2:5 b2:5 b3:2 g2:4 b0:0-5 g3:5 b3:3 b3:5 b3:4 r1:0-5 "
     "g2:0-3 g1:0-5 g3:0-3 b1:0-5 b2:0-3 r2:0-5 r3:0-5 "},
    {3, 1, false, 10, {10, 10, 10},
     "r0:0-9 g0:0-9 b0:0-9 r1:0-9 g1:0-9 b1:0-9 "},
    {7, 1, true, 11, {9, 9, 9},
     "r0:0-9 g0:0-9 b0:0-9 r1:0-8 r0:a g1:0-8 g0:a b1:0-8 b0:a "},
    {11, 1, true, 12, {8, 8, 8},
     "r0:0-9 g0:0-9 b0:0-9 r1:0-7 r0:b r0:a g1:0-7 g0:b g0:a b1:0-7 b0:b b0:a "},
    {15, 1, true, 16, {4, 4, 4},
     "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:f r0:e r0:d r0:c r0:b r0:a g1:0-3 g0:f g0:e g0:d g0:c "
     "g0:b g0:a b1:0-3 b0:f b0:e b0:d b0:c b0:b b0:a "},
}};
// clang-format on

struct bc6_field {
  int end;
  int channel;
  int first_bit;
  int bits;
};

struct parsed_bc6_mode {
  /// Null for a reserved code.
  bc6_mode const* mode = nullptr;
  std::vector<bc6_field> fields;
};

std::array<parsed_bc6_mode, 32> parse_bc6_modes() {
  auto const hex = [](char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; };
  std::array<parsed_bc6_mode, 32> by_code;
  for (auto const& mode : bc6_modes) {
    by_code[mode.code].mode = &mode;
    for (auto text = mode.fields; !text.empty(); text.remove_prefix(text.find(' ') + 1)) {
      int const channel = static_cast<int>(std::string_view{"rgb"}.find(text[0]));
      int const first = hex(text[3]);
      int const last = text[4] == '-' ? hex(text[5]) : first;
      by_code[mode.code].fields.push_back({hex(text[1]), channel, first, last - first + 1});
    }
  }
  return by_code;
}

int sign_extended(int value, int bits) { return (value ^ 1 << (bits - 1)) - (1 << (bits - 1)); }

/// Spreads a magnitude of `bits` over `to_bits`, to the middle of its step but for the two ends.
int spread(int value, int bits, int to_bits) {
  if (bits >= 15 || value == 0) return value;
  if (value >= (1 << bits) - 1) return (1 << to_bits) - 1;
  return ((value << to_bits) + (1 << (to_bits - 1))) >> bits;
}

end_colours take_bc6_ends(block_bits& in, parsed_bc6_mode const& parsed, bool is_signed) {
  auto const& mode = *parsed.mode;
  int const bits = mode.first_bits;
  end_colours ends{};
  for (auto const& field : parsed.fields) {
    ends[field.end][field.channel] |= in.take(field.bits) << field.first_bit;
  }
  // Backwards, since the first is needed as stored until the others are done.
  for (int e = 2 * mode.subsets - 1; e >= 0; --e) {
    for (int c = 0; c < 3; ++c) {
      int value = ends[e][c];
      if (e > 0 && mode.has_deltas) {
        value = (ends[0][c] + sign_extended(value, mode.later_bits[c])) & ((1 << bits) - 1);
      }
      if (is_signed) value = sign_extended(value, bits);
      ends[e][c] = is_signed ? (value < 0 ? -1 : 1) * spread(std::abs(value), bits - 1, 15)
                             : spread(value, bits, 16);
    }
  }
  return ends;
}

/// A reserved mode gives zeros, as on a GPU.
void clear_block(std::uint8_t* out, std::ptrdiff_t stride, int pixel_bytes) {
  for (int y = 0; y < 4; ++y) std::fill_n(out + y * stride, 4 * pixel_bytes, 0);
}

template <bool Signed>
void decode_halves(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  static auto const modes = parse_bc6_modes();
  block_bits in{block};
  auto const& parsed = modes[in.take((block[0] & 2) == 0 ? 2 : 5)];
  if (parsed.mode == nullptr) return clear_block(out, stride, 6);
  auto const ends = take_bc6_ends(in, parsed, Signed);
  bool const is_split = parsed.mode->subsets == 2;
  auto const& split = is_split ? two_subsets[in.take(5)] : one_subset;
  auto const weight = take_weights(in, is_split ? 3 : 4, split);
  for (int i = 0; i < 16; ++i) {
    auto const* const pair = &ends[2 * (split.subsets[i] - '0')];
    for (int c = 0; c < 3; ++c) {
      int const value = blend(pair[0][c], pair[1][c], weight[i]);
      // The factor 31 keeps the result below the bits of infinity.
      int const magnitude = std::abs(value) * 31 >> (Signed ? 5 : 6);
      int const sign = value < 0 && magnitude != 0 ? 0x8000 : 0;
      store(out + i / 4 * stride + i % 4 * 6 + 2 * c, static_cast<std::uint16_t>(sign | magnitude));
    }
  }
}

}  // namespace

void decode_bc6(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  decode_halves<false>(block, out, stride);
}

void decode_signed_bc6(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  decode_halves<true>(block, out, stride);
}

void decode_bc7(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  if (block[0] == 0) return clear_block(out, stride, 4);
  int const number = std::countr_zero(block[0]);
  auto const& mode = bc7_modes[number];
  block_bits in{block};
  in.take(number + 1);
  auto const& split = partition_of(mode.subsets, in.take(mode.partition_bits));
  int const rotation = in.take(mode.rotation_bits);
  bool const swaps_indices = in.take(mode.selector_bits) != 0;
  auto const ends = take_bc7_ends(in, mode);
  auto colour = take_weights(in, mode.index_bits, split);
  auto alpha =
      mode.second_index_bits != 0 ? take_weights(in, mode.second_index_bits, split) : colour;
  if (swaps_indices) std::swap(colour, alpha);
  for (int i = 0; i < 16; ++i) {
    auto const* const pair = &ends[2 * (split.subsets[i] - '0')];
    std::array<std::uint8_t, 4> pixel{};
    for (int c = 0; c < 4; ++c)
      pixel[c] = blend(pair[0][c], pair[1][c], (c < 3 ? colour : alpha)[i]);
    if (rotation != 0) std::swap(pixel[rotation - 1], pixel[3]);
    store(out + i / 4 * stride + i % 4 * 4, pixel);
  }
}

}  // namespace pxcmp::io::dds
