#include "io/tiff/directory_entries.hpp"

#include <vector>

#include "io/parts/byte_reader.hpp"

namespace pxcmp::io::tiff {

directory_entries::directory_entries(input_file& file, std::uint64_t offset, bool is_big_tiff,
                                     bool is_big_endian)
    : file_{file} {
  // A directory is a count, that many entries, and the link.
  std::size_t const word = is_big_tiff ? 8 : 4;
  std::vector<std::byte> stored;
  auto const read_next = [&](std::size_t size) {
    require_bytes(file, offset, size);
    stored.resize(size);
    file.read_exactly(offset, stored);
    offset += size;
  };
  auto const number = [&](std::size_t at, std::size_t size) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < size; ++i) {
      value =
          value << 8 | std::to_integer<unsigned>(stored[at + (is_big_endian ? i : size - 1 - i)]);
    }
    return value;
  };
  read_next(is_big_tiff ? 8 : 2);
  // An entry is a tag, a type, a count, and the values or, if they do not fit, their offset.
  auto const entry_bytes = 4 + 2 * word;
  require_bytes(file, offset, number(0, stored.size()), entry_bytes);
  auto const link_at = number(0, stored.size()) * entry_bytes;
  auto const start = offset;
  read_next(link_at + word);
  for (std::size_t at = 0; at < link_at; at += entry_bytes) {
    auto const count = number(at + 4, word);
    auto const value_at = at + 4 + word;
    entries_.emplace(number(at, 2),
                     entry{count, count <= word ? start + value_at : number(value_at, word)});
  }
  next_ = number(link_at, word);
}

std::uint64_t directory_entries::count(std::uint16_t tag) const {
  auto const found = entries_.find(tag);
  return found != entries_.end() ? found->second.count : 0;
}

std::string directory_entries::bytes(std::uint16_t tag) const {
  if (count(tag) == 0) return {};
  auto const [size, start] = entries_.at(tag);
  require_bytes(file_, start, size);
  std::string values(size, '\0');
  file_.read_exactly(start, std::as_writable_bytes(std::span{values}));
  return values;
}

}  // namespace pxcmp::io::tiff
