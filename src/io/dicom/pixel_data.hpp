// A DICOM file's frames as they are stored, but for their compression and byte order.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/dicom/data_set.hpp"

namespace pxcmp::io::dicom {

/// What the Image Pixel module says.
struct pixel_description {
  extent size;
  int channels = 1;
  std::string photometric;
  int bits_allocated = 8;
  int bits_stored = 8;
  int high_bit = 7;
  bool is_signed = false;
  bool is_float = false;
  bool is_planar = false;

  [[nodiscard]] int sample_bytes() const { return (bits_allocated + 7) / 8; }
  [[nodiscard]] std::int64_t samples() const { return size.pixels() * channels; }
};

/// One frame's samples, with `sample_bytes` for each.
struct stored_frame {
  std::shared_ptr<byte_buffer> samples;
  bool is_planar = false;
  /// The decoder has turned luma and chroma into RGB.
  bool is_rgb = false;
  /// Bits outside those that are stored may hold anything. A decoder of pictures leaves none such.
  bool has_spare_bits = true;

  [[nodiscard]] std::uint8_t* data() const {
    return reinterpret_cast<std::uint8_t*>(samples->data());
  }
};

class pixel_data {
 public:
  /// Both must outlive this object.
  /// @throws file_error if there is none, or less than the file says, or it is unsupported.
  pixel_data(open_request const& request, dicom_file const& file);

  [[nodiscard]] pixel_description const& description() const { return pixels_; }
  /// All that are stored, which may be more than the file says.
  [[nodiscard]] std::int64_t frames() const { return frames_; }
  [[nodiscard]] stored_frame read(std::int64_t number) const;

 private:
  void describe();
  void count_plain_frames(std::int64_t stated);
  void group_fragments();
  [[nodiscard]] stored_frame blank(bool is_planar) const;
  [[nodiscard]] stored_frame read_plain(std::int64_t number) const;
  [[nodiscard]] stored_frame expand_runs(std::span<std::uint8_t const> coded) const;
  [[nodiscard]] stored_frame from_bytes(std::span<std::uint8_t const> coded) const;
  [[nodiscard]] stored_frame read_picture(reader_factory* open, std::vector<std::byte> coded) const;

  open_request const& request_;
  std::string const& syntax_;
  data_set const& content_;
  element stored_;
  pixel_description pixels_;
  /// Uncompressed, with two pixels as Y, Y, U, V.
  bool shares_chroma_ = false;
  std::int64_t frames_ = 0;
  /// Those of each frame, if the data is compressed.
  std::vector<std::vector<element>> fragments_;
};

/// Gives a byte to each of `count` bits of a value, from bit `first` on. The lowest of a byte comes
/// first.
void read_bits(data_set const& content, element const& from, std::int64_t first, std::int64_t count,
               std::uint8_t* out);

}  // namespace pxcmp::io::dicom
