#pragma once

#include <string>
#include <vector>

#include "io/parts/boxes.hpp"
#include "io/parts/byte_reader.hpp"

namespace pxcmp::io::heif {

/// A box whose contents start with a version and flags.
struct full_box {
  full_box(input_file& file, box const& whole)
      : in{file, whole.start}, end{whole.end}, version{in.byte()}, flags{in.big(3)} {}

  /// A count or an item's number, which has 4 bytes from version `wide_since` on.
  std::uint32_t number(int wide_since) {
    if (in.position() >= end) in.file().fail("damaged HEIF: a table is longer than its box");
    return in.big(version >= wide_since ? 4 : 2);
  }
  /// The count of the entries that follow, each of `entry_bytes`.
  std::uint32_t count(std::uint64_t entry_bytes) {
    auto const entries = in.big(4);
    if (in.position() + entries * entry_bytes > end) {
      in.file().fail("damaged HEIF: a table is longer than its box");
    }
    return entries;
  }
  [[nodiscard]] std::vector<box> children() const {
    return read_boxes(in.file(), in.position(), end);
  }

  byte_reader in;
  std::uint64_t end;
  int version;
  std::uint32_t flags;
};

[[nodiscard]] inline box required(input_file const& file, std::vector<box> const& boxes,
                                  std::string const& type) {
  auto const* const found = find_box(boxes, type);
  if (found == nullptr) file.fail("damaged or cut short: it has no " + type + " box");
  return *found;
}

}  // namespace pxcmp::io::heif
