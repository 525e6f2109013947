#include "io/jpeg/later_pictures.hpp"

#include <algorithm>

#include "io/exif.hpp"
#include "io/parts/byte_reader.hpp"

namespace pxcmp::io::jpeg {
namespace {

constexpr std::string_view start_marker = "\xff\xd8\xff";
constexpr std::string_view end_marker = "\xff\xd9";

std::optional<std::uint64_t> find_marker(byte_reader& in, std::string_view marker) {
  while (in.peek() >= 0 && !in.next_is(marker)) {
    in.byte();
    if (in.peek() < 0) break;
    auto const held = in.window(1);
    in.skip(std::find(held.begin(), held.end(), 0xff) - held.begin());
  }
  return in.peek() >= 0 ? std::optional{in.position()} : std::nullopt;
}

bool is_padding(int byte) { return byte == 0 || byte == 0xff || byte == '\r' || byte == '\n'; }

}  // namespace

std::deque<picture_role> listed_roles(std::span<std::byte const> index) {
  constexpr std::uint16_t list_tag = 0xb002;
  constexpr std::uint64_t item_bytes = 16;
  constexpr std::uint64_t preview_class = 1;
  tag_block const tags{index, index_prefix};
  auto const entry = tags.find(list_tag);
  if (!entry) return {};
  auto const list = tags.number(*entry + 8, 4);
  auto const bytes = std::min<std::uint64_t>(tags.number(*entry + 4, 4), index.size());
  std::deque<picture_role> roles;
  for (auto at = item_bytes; at + item_bytes <= bytes; at += item_bytes) {
    auto const type_class = tags.number(list + at, 4) >> 16 & 0xff;
    roles.push_back(type_class == preview_class ? picture_role::preview : picture_role::part);
  }
  return roles;
}

std::optional<std::uint64_t> find_picture(input_file& file, std::uint64_t position,
                                          bool is_expected) {
  byte_reader in{file, position};
  if (is_expected) return find_marker(in, start_marker);
  for (; is_padding(in.peek()); in.byte()) {
    if (in.next_is(start_marker.substr(0, 2)) && file.starts_image(in.position(), start_marker)) {
      return in.position();
    }
  }
  return std::nullopt;
}

std::optional<std::uint64_t> find_end(input_file& file, std::uint64_t position) {
  byte_reader in{file, position};
  auto const marker = find_marker(in, end_marker);
  return marker ? std::optional{*marker + end_marker.size()} : std::nullopt;
}

}  // namespace pxcmp::io::jpeg
