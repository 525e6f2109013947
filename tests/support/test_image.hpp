#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "pxcmp/image_view.hpp"

namespace pxcmp::test {

/// Where an image's rows lie in its buffer.
struct placement {
  /// Bytes after each row.
  int padding = 0;
  /// Bytes before the first row, from an address that suits every vector instruction.
  int misalignment = 0;
  bool bottom_up = false;
};

/// An image whose samples are read and written as numbers, with none of the library's code.
/// Channels are numbered in the order R, G, B, A, whatever their order in memory.
class test_image {
 public:
  /// All samples are 0. The bytes between rows are noise, drawn afresh for each image.
  test_image(extent size, pixel_format format, placement where = {});

  [[nodiscard]] double get(point place, int channel) const;
  /// `value` must fit the sample type, except that floats are rounded.
  void set(point place, int channel, double value);
  void fill(double value);

  /// Any bit pattern, so floats include NaN, infinities and subnormals.
  void randomise_bits(std::mt19937& random);
  /// Moves a sample to a neighbouring value.
  void nudge(point place, int channel);

  /// The same samples in other rows.
  [[nodiscard]] test_image moved_to(placement where) const;

  [[nodiscard]] extent size() const { return size_; }
  [[nodiscard]] pixel_format format() const { return format_; }
  [[nodiscard]] image_view view() const;
  /// The view of a copy of `bytes` that lies in device memory at `copy`.
  [[nodiscard]] image_view view_in(std::byte const* copy) const {
    return {copy + origin_, size_, format_, stride_, memory_space::device};
  }
  /// The whole buffer that `view` points into.
  [[nodiscard]] std::vector<std::byte> const& bytes() const { return bytes_; }

 private:
  [[nodiscard]] std::ptrdiff_t offset_of(point place, int channel) const;

  extent size_;
  pixel_format format_;
  std::ptrdiff_t stride_;
  std::ptrdiff_t origin_;
  std::vector<std::byte> bytes_;
};

}  // namespace pxcmp::test
