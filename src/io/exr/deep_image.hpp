#pragma once

#include <cstdint>
#include <vector>

#include "core/byte_buffer.hpp"
#include "io/exr/exr_file.hpp"

namespace pxcmp::io::exr {

/// A level of a deep part, in which a pixel has any number of samples. It is held whole, and handed
/// out as slices: slice n has each pixel's sample n, or zeros, and in a last plane how many it has.
class deep_image {
 public:
  /// @throws file_error
  deep_image(picture const& image, open_request const& request);

  /// The same for every slice.
  [[nodiscard]] frame_header const& header() const { return header_; }
  /// At least 1.
  [[nodiscard]] std::uint32_t slices() const { return slices_; }

  void fill(std::uint32_t slice, strip const& band) const;

 private:
  template <class Part, class ReadCounts, class ReadSamples>
  void read(Part part, picture const& image, ReadCounts read_counts, ReadSamples read_samples);
  void make_room(std::int64_t sample_bytes);
  void require_stored(double bytes) const;

  open_request const& request_;
  frame_header header_;
  std::uint32_t slices_ = 1;
  /// For each pixel.
  std::vector<std::uint32_t> counts_;
  /// For each channel and then each pixel, where its samples lie in `samples_`.
  std::vector<std::vector<std::byte*>> starts_;
  byte_buffer samples_;
};

}  // namespace pxcmp::io::exr
