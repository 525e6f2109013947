#include "io/parts/unpack.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include <fmt/core.h>

namespace pxcmp::io {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Sample>
void unpack_any_bits(std::uint8_t const* in, int bits, std::int64_t count, std::uint8_t* out) {
  std::uint64_t const mask = (std::uint64_t{1} << bits) - 1;
  std::uint64_t held = 0;
  int held_bits = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    for (; held_bits < bits; held_bits += 8) held = held << 8 | *in++;
    held_bits -= bits;
    store(out + i * sizeof(Sample), static_cast<Sample>(held >> held_bits & mask));
  }
}

template <int Bits>
void unpack_small_bits(std::uint8_t const* in, std::int64_t count, std::uint8_t* out) {
  constexpr int per_byte = 8 / Bits;
  static constexpr auto samples = [] {
    std::array<std::array<std::uint8_t, per_byte>, 256> table{};
    for (int byte = 0; byte < 256; ++byte) {
      for (int i = 0; i < per_byte; ++i) {
        table[byte][i] = byte >> (8 - Bits * (i + 1)) & ((1 << Bits) - 1);
      }
    }
    return table;
  }();
  auto const whole = count / per_byte;
  for (std::int64_t i = 0; i < whole; ++i) store(out + i * per_byte, samples[in[i]]);
  unpack_any_bits<std::uint8_t>(in + whole, Bits, count % per_byte, out + whole * per_byte);
}

template <class Sample>
void double_samples(std::uint8_t const* __restrict in, std::int64_t count,
                    std::uint8_t* __restrict out) {
  constexpr std::int64_t bytes = sizeof(Sample);
  for (std::int64_t i = 0; i < count / 2; ++i) {
    auto const sample = load<Sample>(in + i * bytes);
    store(out + 2 * i * bytes, sample);
    store(out + (2 * i + 1) * bytes, sample);
  }
  if (count % 2 == 1) store(out + (count - 1) * bytes, load<Sample>(in + count / 2 * bytes));
}

template <class Sample>
std::pair<Sample, Sample> range_of(std::uint8_t const* in, std::int64_t count) {
  Sample least = std::numeric_limits<Sample>::max();
  Sample most = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    auto const sample = load<Sample>(in + i * sizeof(Sample));
    least = std::min(least, sample);
    most = std::max(most, sample);
  }
  return {least, most};
}

std::pair<std::uint32_t, std::uint32_t> range_of(std::uint8_t const* in, int bytes,
                                                 std::int64_t count) {
  if (bytes == 1) return range_of<std::uint8_t>(in, count);
  return range_of<std::uint16_t>(in, count);
}

template <class Pixel, class Sample>
void extract_field(std::uint8_t const* in, std::uint32_t mask, std::int64_t pixels,
                   std::uint8_t* out, std::int64_t step) {
  int const shift = std::countr_zero(mask);
  for (std::int64_t x = 0; x < pixels; ++x) {
    store(out + x * step,
          static_cast<Sample>((load<Pixel>(in + x * sizeof(Pixel)) & mask) >> shift));
  }
}

}  // namespace

void unpack_bits(std::uint8_t const* in, int bits, std::int64_t count, std::uint8_t* out) {
  if (bits == 1) return unpack_small_bits<1>(in, count, out);
  if (bits == 2) return unpack_small_bits<2>(in, count, out);
  if (bits == 4) return unpack_small_bits<4>(in, count, out);
  if (bits <= 8) return unpack_any_bits<std::uint8_t>(in, bits, count, out);
  if (bits <= 16) return unpack_any_bits<std::uint16_t>(in, bits, count, out);
  unpack_any_bits<std::uint32_t>(in, bits, count, out);
}

void swap_bytes(std::uint8_t const* in, int bytes, std::int64_t count, std::uint8_t* out) {
  if (bytes == 2) {
    for (std::int64_t i = 0; i < 2 * count; i += 2) {
      store(out + i, std::rotl(load<std::uint16_t>(in + i), 8));
    }
  } else if (bytes == 4) {
    for (std::int64_t i = 0; i < 4 * count; i += 4) {
      store(out + i, __builtin_bswap32(load<std::uint32_t>(in + i)));
    }
  } else {
    for (std::int64_t i = 0; i < 8 * count; i += 8) {
      store(out + i, __builtin_bswap64(load<std::uint64_t>(in + i)));
    }
  }
}

void integers_to_doubles(std::uint8_t const* in, bool is_signed, std::int64_t count,
                         std::uint8_t* out, input_file const& file) {
  constexpr int exact_bits = std::numeric_limits<double>::digits;
  for (std::int64_t at = 0; at < 8 * count; at += 8) {
    auto const bits = load<std::uint64_t>(in + at);
    bool const is_negative = is_signed && bits >> 63 != 0;
    auto const size = is_negative ? 0 - bits : bits;
    if (size >> exact_bits != 0 && size >> std::countr_zero(size) >> exact_bits != 0) {
      file.fail(fmt::format("cannot compare the 64-bit integer {}{} exactly: it needs over 53 bits",
                            is_negative ? "-" : "", size));
    }
    store(out + at, is_signed ? static_cast<double>(static_cast<std::int64_t>(bits))
                              : static_cast<double>(bits));
  }
}

void double_samples(std::uint8_t const* in, int bytes, std::int64_t count, std::uint8_t* out) {
  (bytes == 1 ? double_samples<std::uint8_t> : double_samples<std::uint16_t>)(in, count, out);
}

std::uint32_t largest_sample(std::uint8_t const* in, int bytes, std::int64_t count) {
  return range_of(in, bytes, count).second;
}

bit_fields::bit_fields(std::array<std::uint32_t, 4> masks, int pixel_bytes, input_file const& file)
    : masks_{masks}, pixel_bytes_{pixel_bytes} {
  int const channels = masks[3] != 0 ? 4 : 3;
  int widest = 0;
  for (int i = 0; i < channels; ++i) {
    int const shift = std::countr_zero(masks[i]);
    int const bits = std::popcount(masks[i]);
    if (bits == 0 || std::countr_one(masks[i] >> shift) != bits || shift + bits > 8 * pixel_bytes) {
      file.fail("a colour mask is empty, has gaps or lies outside the pixel");
    }
    widest = std::max(widest, bits);
    in_place_ = in_place_ && bits == 8 && shift % 8 == 0;
  }
  layout_ = layout_of({unsigned_type(widest), channels});
  if (in_place_) layout_.planes[0].pixel_bytes = pixel_bytes;
  for (int i = 0; i < channels; ++i) {
    layout_.channels[i].max = masks[i] >> std::countr_zero(masks[i]);
    if (in_place_) layout_.channels[i].offset = std::countr_zero(masks[i]) / 8;
  }
}

void bit_fields::unpack(std::uint8_t const* in, std::int64_t pixels, std::uint8_t* out) const {
  using std::uint16_t, std::uint32_t, std::uint8_t;
  constexpr std::array from_16{extract_field<uint16_t, uint8_t>, extract_field<uint16_t, uint16_t>};
  constexpr std::array from_32{extract_field<uint32_t, uint8_t>, extract_field<uint32_t, uint16_t>,
                               extract_field<uint32_t, uint32_t>};
  for (std::size_t i = 0; i < layout_.channels.size(); ++i) {
    auto const& channel = layout_.channels[i];
    auto const type = static_cast<std::size_t>(channel.type);
    (pixel_bytes_ == 2 ? from_16[type] : from_32[type])(in, masks_[i], pixels, out + channel.offset,
                                                        layout_.planes[0].pixel_bytes);
  }
}

palette::palette(std::span<std::uint8_t const> colours, int entry_bytes, std::uint32_t first)
    : colours_(colours.begin(), colours.end()),
      entry_bytes_{entry_bytes},
      first_{first},
      entries_{static_cast<std::uint32_t>(colours.size() / entry_bytes)} {
  colours_.push_back(0);  // So that a last entry of 3 bytes can be loaded as 4.
}

void palette::expand(std::uint8_t const* indices, int index_bytes, std::int64_t count,
                     std::uint8_t* out, input_file const& file) const {
  auto const [least, most] = range_of(indices, index_bytes, count);
  if (least < first_ || most - first_ >= entries_) file.fail("a pixel lies outside the palette");
  auto const* const colours = colours_.data();
  std::int64_t const bytes = entry_bytes_;
  std::int64_t const first = first_;
  std::int64_t x = 0;
  if (index_bytes == 1 && (bytes == 3 || bytes == 4)) {
    // A fourth byte too many is overwritten by the next pixel.
    for (; x < count - 1; ++x) {
      std::memcpy(out + x * bytes, colours + (indices[x] - first) * bytes, 4);
    }
  }
  for (; x < count; ++x) {
    auto const index = index_bytes == 1 ? indices[x] : load<std::uint16_t>(indices + 2 * x);
    std::memcpy(out + x * bytes, colours + (index - first) * bytes, bytes);
  }
}

}  // namespace pxcmp::io
