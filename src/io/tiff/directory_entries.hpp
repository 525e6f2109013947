#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "io/input_file.hpp"

namespace pxcmp::io::tiff {

/// A directory as the file holds it. libtiff pads lists that are too short, and how it hands out
/// other programs' tags changes from version to version.
class directory_entries {
 public:
  directory_entries(input_file& file, std::uint64_t offset, bool is_big_tiff, bool is_big_endian);

  /// How many values a tag has; 0 if it is absent.
  [[nodiscard]] std::uint64_t count(std::uint16_t tag) const;

  /// The values of a tag that holds text or bytes; empty if it is absent.
  [[nodiscard]] std::string bytes(std::uint16_t tag) const;

  /// The offset of the directory that follows; 0 if none does.
  [[nodiscard]] std::uint64_t next() const { return next_; }

 private:
  struct entry {
    std::uint64_t count = 0;
    /// Where its values start, were each a byte.
    std::uint64_t start = 0;
  };

  input_file& file_;
  std::map<std::uint16_t, entry> entries_;
  std::uint64_t next_ = 0;
};

}  // namespace pxcmp::io::tiff
