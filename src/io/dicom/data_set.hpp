// Finding the elements of a DICOM file, without reading their values.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace pxcmp::io::dicom {

/// A group in the high half, and a number in the low.
using tag = std::uint32_t;

inline constexpr tag float_pixel_data = 0x7fe0'0008;
inline constexpr tag double_pixel_data = 0x7fe0'0009;
inline constexpr tag integer_pixel_data = 0x7fe0'0010;

/// Where a value lies in the file.
struct element {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  /// It is stored as 16-bit words (OW), which a big-endian file swaps whatever they hold.
  bool is_words = false;
  /// It is a list of items with no length of its own, as compressed pixel data always is.
  bool is_delimited = false;

  [[nodiscard]] std::uint64_t size() const { return end - start; }
};

struct data_set {
  std::shared_ptr<input_file> file;
  bool is_big_endian = false;
  /// Whether each element names its type.
  bool is_explicit = true;
  std::map<tag, element> elements;

  /// Null if it is absent or empty.
  [[nodiscard]] element const* find(tag wanted) const;

  /// Fills `out` from `offset` in a value, as a little-endian file would hold numbers of
  /// `number_bytes` each.
  void read(element const& from, std::uint64_t offset, std::span<std::uint8_t> out,
            int number_bytes) const;

  // Each is empty if the element is absent.
  [[nodiscard]] std::vector<std::uint8_t> bytes(tag wanted) const;
  [[nodiscard]] std::vector<std::uint16_t> words(tag wanted) const;
  /// Without its padding.
  [[nodiscard]] std::string text(tag wanted) const;
  /// Those of a text, up to the first that is none.
  [[nodiscard]] std::vector<double> numbers(tag wanted) const;
  [[nodiscard]] std::vector<data_set> items(tag sequence) const;

  [[nodiscard]] int word_or(tag wanted, int fallback) const;

  /// The items of compressed pixel data, without the first, which is only an index.
  [[nodiscard]] std::vector<element> fragments(element const& pixels) const;
};

struct dicom_file {
  /// The transfer syntax after "1.2.840.10008.1.2", such as ".5"; all of a private one.
  std::string syntax;
  data_set content;
};

/// @throws file_error if the file ends before its pixel data does, or another file follows.
[[nodiscard]] dicom_file read_dicom_file(open_request const& request);

}  // namespace pxcmp::io::dicom
