#include "io/heif/items.hpp"

#include "io/heif/full_box.hpp"

namespace pxcmp::io::heif {
namespace {

void read_types(full_box list, item_table& table) {
  list.number(1);
  for (auto const& child : list.children()) {
    full_box entry{list.in.file(), child};
    auto& described = table.items[entry.number(3)];
    if (entry.in.big(2) != 0) entry.in.file().fail("cannot read HEIF with protected items");
    if (entry.version >= 2) described.type = entry.in.text(4);
  }
}

void read_locations(full_box list, box const* inline_data, item_table& table) {
  auto& in = list.in;
  auto const sizes = static_cast<int>(in.big(2));
  int const offset_bytes = sizes >> 12;
  int const length_bytes = sizes >> 8 & 15;
  int const base_bytes = sizes >> 4 & 15;
  int const index_bytes = list.version > 0 ? sizes & 15 : 0;
  for (auto count = list.number(2); count > 0; --count) {
    auto& located = table.items[list.number(2)];
    auto const method = list.version > 0 ? in.big(2) & 15 : 0;
    bool const is_inline = method == 1 && inline_data != nullptr;
    if (in.big(2) != 0 || (method != 0 && !is_inline)) {
      in.file().fail("cannot read HEIF whose data lies in other files or items");
    }
    auto const area = is_inline ? *inline_data : box{.end = in.file().size()};
    auto const base = area.start + in.big_long(base_bytes);
    auto const extents = in.big(2);
    if (extents > 1 && length_bytes == 0) in.file().fail("damaged HEIF: an extent has no length");
    for (std::uint32_t i = 0; i < extents; ++i) {
      in.skip(index_bytes);
      auto const start = base + in.big_long(offset_bytes);
      auto const length = in.big_long(length_bytes);
      if (start > area.end || length > area.end - start) in.file().fail_cut_short();
      located.extents.push_back({.start = start, .end = length == 0 ? area.end : start + length});
    }
  }
}

void read_properties(input_file& file, box const& whole, item_table& table) {
  auto const children = read_boxes(file, whole.start, whole.end);
  auto const container = required(file, children, "ipco");
  auto const properties = read_boxes(file, container.start, container.end);
  for (auto const& child : children) {
    if (child.type != "ipma") continue;
    full_box list{file, child};
    bool const wide = (list.flags & 1) != 0;
    for (auto count = list.in.big(4); count > 0; --count) {
      auto& owner = table.items[list.number(1)];
      for (int left = list.in.byte(); left > 0; --left) {
        // The top bit says whether it is essential. They count from 1.
        auto const index = wide ? list.in.big(2) & 0x7fff : list.in.byte() & 0x7fU;
        if (index > properties.size()) file.fail("damaged HEIF: a property is missing");
        if (index > 0) owner.properties.push_back(properties[index - 1]);
      }
    }
  }
}

void read_references(full_box list, item_table& table) {
  for (auto const& child : list.children()) {
    list.in.seek(child.start);
    auto& targets = table.items[list.number(1)].references[child.type];
    for (auto count = list.in.big(2); count > 0; --count) targets.push_back(list.number(1));
  }
}

}  // namespace

item_table read_items(input_file& file, box const& whole) {
  auto const meta = full_box{file, whole}.children();
  // A sequence needs no still, and may keep only its metadata here.
  if (find_box(meta, "iprp") == nullptr) return {};
  item_table table;
  if (auto const* const primary = find_box(meta, "pitm"))
    table.primary = full_box{file, *primary}.number(1);
  read_types({file, required(file, meta, "iinf")}, table);
  read_locations({file, required(file, meta, "iloc")}, find_box(meta, "idat"), table);
  read_properties(file, required(file, meta, "iprp"), table);
  if (auto const* const references = find_box(meta, "iref")) {
    read_references({file, *references}, table);
  }
  return table;
}

std::vector<std::byte> read_contents(input_file& file, std::vector<box> const& pieces) {
  std::vector<std::byte> bytes;
  for (auto const& piece : pieces) {
    auto const count = piece.end - piece.start;
    if (bytes.size() + count > file.size()) file.fail("damaged HEIF: an item's extents overlap");
    bytes.resize(bytes.size() + count);
    file.read_exactly(piece.start, std::span{bytes}.last(count));
  }
  return bytes;
}

}  // namespace pxcmp::io::heif
