#include "support/test_image.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace pxcmp::test {
namespace {

template <class T>
double read(std::byte const* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
void write(std::byte* address, double value) {
  auto const narrow = static_cast<T>(value);
  std::memcpy(address, &narrow, sizeof narrow);
}

double from_half(int bits) {
  int const exponent = bits >> 10 & 31;
  int const fraction = bits & 1023;
  double magnitude =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31)
    magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

/// The largest half that is not further from 0. Halves of one sign are ordered like their bits.
int to_half(double value) {
  if (std::isnan(value)) return 0x7e00;
  int bits = 0;
  for (int bit = 0x4000; bit != 0; bit /= 2) {
    if (from_half(bits | bit) <= std::abs(value)) bits |= bit;
  }
  return std::signbit(value) ? bits | 0x8000 : bits;
}

}  // namespace

test_image::test_image(extent size, pixel_format format, placement where)
    : size_{size},
      format_{format},
      stride_{size.width * format.pixel_bytes() + where.padding},
      origin_{where.misalignment},
      // The last row is not padded, so a sanitizer sees any read past it.
      bytes_(origin_ + stride_ * size.height - where.padding) {
  static std::uint8_t noise = 0;
  std::fill(bytes_.begin(), bytes_.end(), std::byte{++noise});
  for (std::int64_t y = 0; y < size.height; ++y) {
    std::memset(&bytes_[origin_ + y * stride_], 0, stride_ - where.padding);
  }
  if (where.bottom_up) {
    origin_ += stride_ * (size.height - 1);
    stride_ = -stride_;
  }
}

double test_image::get(point place, int channel) const {
  auto const* const address = &bytes_[offset_of(place, channel)];
  switch (format_.sample) {
    case sample_type::u8:
      return read<std::uint8_t>(address);
    case sample_type::u16:
      return read<std::uint16_t>(address);
    case sample_type::u32:
      return read<std::uint32_t>(address);
    case sample_type::i8:
      return read<std::int8_t>(address);
    case sample_type::i16:
      return read<std::int16_t>(address);
    case sample_type::i32:
      return read<std::int32_t>(address);
    case sample_type::f16:
      return from_half(static_cast<int>(read<std::uint16_t>(address)));
    case sample_type::f32:
      return read<float>(address);
    default:
      return read<double>(address);
  }
}

void test_image::set(point place, int channel, double value) {
  auto* const address = &bytes_[offset_of(place, channel)];
  switch (format_.sample) {
    case sample_type::u8:
      return write<std::uint8_t>(address, value);
    case sample_type::u16:
      return write<std::uint16_t>(address, value);
    case sample_type::u32:
      return write<std::uint32_t>(address, value);
    case sample_type::i8:
      return write<std::int8_t>(address, value);
    case sample_type::i16:
      return write<std::int16_t>(address, value);
    case sample_type::i32:
      return write<std::int32_t>(address, value);
    case sample_type::f16:
      return write<std::uint16_t>(address, to_half(value));
    case sample_type::f32:
      return write<float>(address, value);
    default:
      return write<double>(address, value);
  }
}

void test_image::fill(double value) {
  for (std::int64_t y = 0; y < size_.height; ++y) {
    for (std::int64_t x = 0; x < size_.width; ++x) {
      for (int channel = 0; channel < format_.channels; ++channel) set({x, y}, channel, value);
    }
  }
}

void test_image::randomise_bits(std::mt19937& random) {
  std::generate(bytes_.begin(), bytes_.end(), [&] { return static_cast<std::byte>(random()); });
}

void test_image::nudge(point place, int channel) {
  bytes_[offset_of(place, channel)] ^= std::byte{1};
}

test_image test_image::moved_to(placement where) const {
  test_image moved{size_, format_, where};
  for (std::int64_t y = 0; y < size_.height; ++y) {
    std::memcpy(&moved.bytes_[moved.origin_ + y * moved.stride_], &bytes_[origin_ + y * stride_],
                size_.width * format_.pixel_bytes());
  }
  return moved;
}

image_view test_image::view() const { return {&bytes_[origin_], size_, format_, stride_}; }

std::ptrdiff_t test_image::offset_of(point place, int channel) const {
  bool const reversed = format_.order == channel_order::bgr && format_.channels >= 3 && channel < 3;
  return origin_ + place.y * stride_ + place.x * format_.pixel_bytes() +
         (reversed ? 2 - channel : channel) * size_of(format_.sample);
}

}  // namespace pxcmp::test
