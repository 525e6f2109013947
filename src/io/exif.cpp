#include "io/exif.hpp"

#include <cstdint>
#include <string_view>

namespace pxcmp::io {

int exif_orientation(std::span<std::byte const> exif) {
  using namespace std::string_view_literals;
  constexpr std::uint64_t orientation_tag = 0x0112;
  constexpr std::uint64_t long_type = 4;
  constexpr std::uint64_t entry_bytes = 12;  // Tag (2), type (2), count (4), value (4).

  std::string_view tiff{reinterpret_cast<char const*>(exif.data()), exif.size()};
  if (tiff.starts_with("Exif\0\0"sv)) tiff.remove_prefix(6);
  bool const big_endian = tiff.starts_with("MM\0*"sv);
  if (!big_endian && !tiff.starts_with("II*\0"sv)) return 1;

  auto const number = [&](std::uint64_t offset, int bytes) {
    std::uint64_t value = 0;
    for (int i = 0; i < bytes && offset + bytes <= tiff.size(); ++i) {
      value =
          value << 8 | static_cast<std::uint8_t>(tiff[offset + (big_endian ? i : bytes - 1 - i)]);
    }
    return value;
  };
  auto const directory = number(4, 4);
  auto const entries = number(directory, 2);
  for (std::uint64_t i = 0; i < entries; ++i) {
    auto const entry = directory + 2 + i * entry_bytes;
    if (number(entry, 2) != orientation_tag) continue;
    auto const value = number(entry + 8, number(entry + 2, 2) == long_type ? 4 : 2);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

}  // namespace pxcmp::io
