// The item tables of a HEIF file. FFmpeg's demuxer drops alpha, tiles and orientation.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/parts/boxes.hpp"

namespace pxcmp::io::heif {

struct item {
  /// "av01", "hvc1", "grid", "Exif" and so on.
  std::string type;
  /// The pieces of the file that make up its data.
  std::vector<box> extents;
  /// In the order in which they apply.
  std::vector<box> properties;
  /// The items that it refers to, by the kind of reference: "dimg", "auxl", "thmb".
  std::map<std::string, std::vector<std::uint32_t>> references;
};

struct item_table {
  std::optional<std::uint32_t> primary;
  std::map<std::uint32_t, item> items;
};

/// Reads the `meta` box.
/// @throws file_error if the tables are damaged, or point past the end of the file.
[[nodiscard]] item_table read_items(input_file& file, box const& whole);

/// The contents of `pieces`, joined.
[[nodiscard]] std::vector<std::byte> read_contents(input_file& file,
                                                   std::vector<box> const& pieces);

}  // namespace pxcmp::io::heif
