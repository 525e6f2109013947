#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace pxcmp::io {

/// Tags in TIFF's form, as EXIF and a JPEG's index of pictures hold them. Damage reads as absence.
class tag_block {
 public:
  /// Keeps a view of `bytes`, from which a leading `prefix` is dropped.
  tag_block(std::span<std::byte const> bytes, std::string_view prefix);

  /// Where a tag's entry lies in the first directory: tag (2), type (2), count (4), value (4).
  [[nodiscard]] std::optional<std::uint64_t> find(std::uint16_t tag) const;

  /// 0 past the end.
  [[nodiscard]] std::uint64_t number(std::uint64_t offset, int bytes) const;

 private:
  std::string_view bytes_;
};

/// The orientation, 1 to 8, in an EXIF block with or without its "Exif\0\0" prefix.
/// A block with no valid orientation gives 1, as it does in image viewers.
[[nodiscard]] int exif_orientation(std::span<std::byte const> exif);

}  // namespace pxcmp::io
