// The units that H.264 and HEVC packets are made of, read as far as splitting needs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/ffmpeg/handles.hpp"

namespace pxcmp::io::video {

enum class nal_kind : std::uint8_t {
  other,
  parameter_set,
  /// After this, HEVC decoders may drop pictures.
  sequence_end,
  /// The rest are slices, by the kind of their picture.
  plain,
  /// Nothing after it refers to anything before it.
  idr,
  /// The same, but for the RASL pictures that follow it.
  cra,
  /// These two are shown before the IDR or CRA picture that they follow.
  radl,
  rasl,
  /// It makes a decoder drop other pictures.
  splice,
};

[[nodiscard]] constexpr bool is_slice(nal_kind kind) { return kind >= nal_kind::plain; }

[[nodiscard]] constexpr bool has_nal_units(AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC;
}

struct nal_unit {
  /// From its header on, with no length or start code.
  std::string_view bytes;
  nal_kind kind = nal_kind::other;
  bool starts_picture = false;
};

/// How one stream's packets are made up. Whatever is amiss throws `cannot_split`.
class nal_syntax {
 public:
  explicit nal_syntax(AVCodecParameters const& stream);

  [[nodiscard]] std::vector<nal_unit> units_of(AVPacket const& packet) const;

  /// The parameter sets in the container's header.
  [[nodiscard]] std::vector<std::string> const& declared_sets() const { return declared_sets_; }

  /// Whether this parameter set lets pictures be decoded and never shown.
  [[nodiscard]] bool may_hide_pictures(std::string_view set) const;

 private:
  [[nodiscard]] std::vector<std::string_view> read_record(std::string_view record);
  [[nodiscard]] nal_unit classify(std::string_view bytes) const;

  bool is_hevc_;
  /// The size of the length before each unit; 0 where there are start codes.
  int length_bytes_ = 0;
  std::vector<std::string> declared_sets_;
};

/// Appends a unit with a start code before it.
void append_unit(std::string& stream, std::string_view unit);

}  // namespace pxcmp::io::video
