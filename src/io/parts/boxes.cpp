#include "io/parts/boxes.hpp"

#include <algorithm>

#include "io/parts/byte_reader.hpp"

namespace pxcmp::io {

std::vector<box> read_boxes(input_file& file, std::uint64_t start, std::uint64_t end) {
  constexpr std::uint64_t to_the_end = 0;
  constexpr std::uint64_t long_size_follows = 1;
  std::vector<box> boxes;
  for (byte_reader in{file, start}; start < end; in.seek(start)) {
    auto size = in.big_long(4);
    std::string type{in.text(4)};
    if (size == to_the_end) size = end - start;
    if (size == long_size_follows) size = in.big_long(8);
    if (size > end - start && end == file.size()) file.fail_cut_short();
    if (size > end - start || start + size < in.position()) {
      file.fail("a box has an impossible size");
    }
    start += size;
    boxes.push_back({std::move(type), in.position(), start});
  }
  return boxes;
}

box const* find_box(std::vector<box> const& boxes, std::string_view type) {
  auto const found =
      std::find_if(boxes.begin(), boxes.end(), [type](box const& b) { return b.type == type; });
  return found != boxes.end() ? &*found : nullptr;
}

std::int64_t count_boxes(std::vector<box> const& boxes, std::string_view type) {
  return std::count_if(boxes.begin(), boxes.end(), [type](box const& b) { return b.type == type; });
}

}  // namespace pxcmp::io
