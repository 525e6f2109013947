// GPUs may round these formats' in-between values as they like. Here they are rounded down, as
// Pillow and ImageMagick do.

#include <algorithm>
#include <array>

#include "io/dds/blocks.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io::dds {
namespace {

using rgba = std::array<std::uint8_t, 4>;

rgba from_565(std::uint32_t colour) {
  auto const widen = [](std::uint32_t value, int bits) {
    return static_cast<std::uint8_t>(value << (8 - bits) | value >> (2 * bits - 8));
  };
  return {widen(colour >> 11, 5), widen(colour >> 5 & 63, 6), widen(colour & 31, 5), 255};
}

/// Only in BC1 does the order of the two colours choose a mode with a transparent one.
void decode_colours(std::uint8_t const* block, bool is_bc1, std::uint8_t* out,
                    std::ptrdiff_t stride) {
  auto const first = load<std::uint16_t>(block);
  auto const second = load<std::uint16_t>(block + 2);
  std::array<rgba, 4> colours{from_565(first), from_565(second)};
  bool const has_four = first > second || !is_bc1;
  for (int c = 0; c < 4; ++c) {
    int const a = colours[0][c];
    int const b = colours[1][c];
    colours[2][c] = has_four ? (2 * a + b) / 3 : (a + b) / 2;
    colours[3][c] = has_four ? (a + 2 * b) / 3 : 0;
  }
  auto indices = load<std::uint32_t>(block + 4);
  for (int i = 0; i < 16; ++i, indices >>= 2) {
    store(out + i / 4 * stride + i % 4 * 4, colours[indices & 3]);
  }
}

/// One channel, with its samples `step` bytes apart.
template <bool Signed>
void decode_ramp(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride, int step) {
  // Signed bytes are moved to 0 to 255 and back. Both -128 and -127 stand for -1.
  constexpr int bias = Signed ? 128 : 0;
  constexpr int least = Signed ? 1 : 0;
  int const steps = (block[0] ^ bias) > (block[1] ^ bias) ? 7 : 5;
  int const a = std::max(block[0] ^ bias, least);
  int const b = std::max(block[1] ^ bias, least);
  std::array<int, 8> values{a, b, 0, 0, 0, 0, least, 255};
  for (int i = 1; i < steps; ++i) {
    int const sum = (steps - i) * a + i * b;
    values[i + 1] = steps == 7 ? sum / 7 : sum / 5;
  }
  auto indices = load<std::uint64_t>(block) >> 16;
  for (int i = 0; i < 16; ++i, indices >>= 3) {
    out[i / 4 * stride + i % 4 * step] = values[indices & 7] ^ bias;
  }
}

template <bool Signed>
void decode_two_ramps(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  for (int y = 0; y < 4; ++y) std::fill_n(out + y * stride, 4 * 3, 0);
  decode_ramp<Signed>(block, out, stride, 3);
  decode_ramp<Signed>(block + 8, out + 1, stride, 3);
}

}  // namespace

void decode_bc1(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  decode_colours(block, true, out, stride);
}

void decode_bc2(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  decode_colours(block + 8, false, out, stride);
  auto alphas = load<std::uint64_t>(block);
  for (int i = 0; i < 16; ++i, alphas >>= 4)
    out[i / 4 * stride + i % 4 * 4 + 3] = (alphas & 15) * 17;
}

void decode_bc3(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  decode_colours(block + 8, false, out, stride);
  decode_ramp<false>(block, out + 3, stride, 4);
}

void decode_bc4(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  decode_ramp<false>(block, out, stride, 1);
}

void decode_signed_bc4(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  decode_ramp<true>(block, out, stride, 1);
}

void decode_bc5(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  decode_two_ramps<false>(block, out, stride);
}

void decode_signed_bc5(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride) {
  decode_two_ramps<true>(block, out, stride);
}

}  // namespace pxcmp::io::dds
