// Turning one stored row into samples that a `pixel_layout` can describe. No pointer need be
// aligned.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "core/pixel_layout.hpp"
#include "core/sample_rule.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io {

/// The counterpart of `load`.
template <class Value>
void store(std::uint8_t* to, Value value) {
  std::memcpy(to, &value, sizeof value);
}

/// The narrowest unsigned type for samples of up to 32 `bits`.
[[nodiscard]] constexpr sample_type unsigned_type(int bits) {
  return bits <= 8 ? sample_type::u8 : bits <= 16 ? sample_type::u16 : sample_type::u32;
}

[[nodiscard]] constexpr sample_type signed_type(int bits) {
  return bits <= 8 ? sample_type::i8 : bits <= 16 ? sample_type::i16 : sample_type::i32;
}

/// Spreads `count` samples of `bits` each, most significant bit first, to `unsigned_type(bits)`.
void unpack_bits(std::uint8_t const* in, int bits, std::int64_t count, std::uint8_t* out);

/// Reverses the bytes of `count` samples of 2, 4 or 8 `bytes`. `in` may be `out`.
void swap_bytes(std::uint8_t const* in, int bytes, std::int64_t count, std::uint8_t* out);

/// Turns `count` 64-bit integers into doubles. `in` may be `out`.
/// @throws file_error for one that no double equals.
void integers_to_doubles(std::uint8_t const* in, bool is_signed, std::int64_t count,
                         std::uint8_t* out, input_file const& file);

/// Writes `count` samples of 1 or 2 `bytes`, taking each of `in` twice.
void double_samples(std::uint8_t const* in, int bytes, std::int64_t count, std::uint8_t* out);

/// The largest of `count` unsigned samples of 1 or 2 `bytes`.
[[nodiscard]] std::uint32_t largest_sample(std::uint8_t const* in, int bytes, std::int64_t count);

/// Channels that share the 2 or 4 bytes of a little-endian pixel.
class bit_fields {
 public:
  /// The masks of red, green, blue and alpha. Alpha's is 0 if there is none.
  /// @throws file_error if a mask has gaps or lies outside the pixel.
  bit_fields(std::array<std::uint32_t, 4> masks, int pixel_bytes, input_file const& file);

  /// Whether `layout` describes the stored pixels, so that `unpack` is not needed.
  [[nodiscard]] bool in_place() const { return in_place_; }
  [[nodiscard]] pixel_layout const& layout() const { return layout_; }
  void unpack(std::uint8_t const* in, std::int64_t pixels, std::uint8_t* out) const;

 private:
  std::array<std::uint32_t, 4> masks_;
  int pixel_bytes_;
  bool in_place_ = true;
  pixel_layout layout_;
};

/// The colours that indices stand for.
class palette {
 public:
  /// `colours` holds entries of `entry_bytes` each, the first of which has the index `first`.
  palette(std::span<std::uint8_t const> colours, int entry_bytes, std::uint32_t first = 0);

  /// Replaces `count` indices of 1 or 2 `index_bytes` by their entries.
  /// @throws file_error if an index has no entry.
  void expand(std::uint8_t const* indices, int index_bytes, std::int64_t count, std::uint8_t* out,
              input_file const& file) const;

 private:
  std::vector<std::uint8_t> colours_;
  int entry_bytes_;
  std::uint32_t first_;
  std::uint32_t entries_;
};

}  // namespace pxcmp::io
