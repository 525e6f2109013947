#include "picture/pixel_bits.hpp"

#include "core/sample_rule.hpp"

namespace pxcmp::picture {
namespace {

std::uint64_t pack_word(std::uint8_t const* marks) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  for (int i = 0; i < 64; i += 8) {
    // The product gathers the low bit of byte k in bit 56 + k.
    word |= (load<std::uint64_t>(marks + i) * 0x0102'0408'1020'4080 >> 56) << i;
  }
  return word;
}

}  // namespace

std::int64_t pixel_bits::count_in(rect const& area) const {
  std::int64_t count = 0;
  auto const right = area.x + area.width;
  for (auto y = area.y; y < area.y + area.height; ++y) {
    for (auto x = area.x; x < right; x += 64) count += std::popcount(from({x, y}, right));
  }
  return count;
}

void change_map::reset(extent size) {
  size_ = size;
  words_.clear();
}

void change_map::add(std::int64_t top, std::int64_t rows, std::uint8_t const* marks) {
  words_.resize((size_.pixels() + 63) / 64);
  auto const end = (top + rows) * size_.width;
  for (auto index = top * size_.width; index < end;) {
    bool const is_whole_word = index % 64 == 0 && end - index >= 64;
    words_[index / 64] |= is_whole_word ? pack_word(marks) : std::uint64_t{*marks} << index % 64;
    index += is_whole_word ? 64 : 1;
    marks += is_whole_word ? 64 : 1;
  }
}

}  // namespace pxcmp::picture
