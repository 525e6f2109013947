#include "io/exif.hpp"

namespace pxcmp::io {

using namespace std::string_view_literals;

tag_block::tag_block(std::span<std::byte const> bytes, std::string_view prefix)
    : bytes_{reinterpret_cast<char const*>(bytes.data()), bytes.size()} {
  if (bytes_.starts_with(prefix)) bytes_.remove_prefix(prefix.size());
  if (!bytes_.starts_with("MM\0*"sv) && !bytes_.starts_with("II*\0"sv)) bytes_ = {};
}

std::optional<std::uint64_t> tag_block::find(std::uint16_t tag) const {
  constexpr std::uint64_t entry_bytes = 12;
  auto const directory = number(4, 4);
  auto const entries = number(directory, 2);
  for (std::uint64_t i = 0; i < entries; ++i) {
    auto const entry = directory + 2 + i * entry_bytes;
    if (number(entry, 2) == tag) return entry;
  }
  return std::nullopt;
}

std::uint64_t tag_block::number(std::uint64_t offset, int bytes) const {
  if (offset + bytes > bytes_.size()) return 0;
  bool const big_endian = bytes_.front() == 'M';
  std::uint64_t value = 0;
  for (int i = 0; i < bytes; ++i) {
    auto const at = offset + (big_endian ? i : bytes - 1 - i);
    value = value << 8 | static_cast<std::uint8_t>(bytes_[at]);
  }
  return value;
}

int exif_orientation(std::span<std::byte const> exif) {
  constexpr std::uint16_t orientation_tag = 0x0112;
  constexpr std::uint64_t long_type = 4;
  tag_block const tags{exif, "Exif\0\0"sv};
  auto const entry = tags.find(orientation_tag);
  if (!entry) return 1;
  auto const value = tags.number(*entry + 8, tags.number(*entry + 2, 2) == long_type ? 4 : 2);
  return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
}

}  // namespace pxcmp::io
