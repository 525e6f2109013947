// The units that H.264 and HEVC packets are made of, read as far as checks and splitting need.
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
  /// Supplemental information.
  messages,
  /// Pictures that FFmpeg skips: alpha, a second view, or detail on top of the first layer.
  unread_layer,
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
  /// It starts a picture, and refers to no other.
  bool is_intra = false;
};

/// How one stream's packets are made up. Whatever is amiss throws `cannot_split`.
class nal_syntax {
 public:
  explicit nal_syntax(AVCodecParameters const& stream);

  [[nodiscard]] std::vector<nal_unit> units_of(AVPacket const& packet) const;
  /// The same, but it leaves out what is malformed and throws nothing.
  [[nodiscard]] std::vector<nal_unit> sound_units_of(AVPacket const& packet) const;

  /// The contents of the packet's first supplemental message of this type, if it has one.
  [[nodiscard]] std::string find_message(AVPacket const& packet, int type) const;

  /// The parameter sets in the container's header.
  [[nodiscard]] std::vector<std::string> const& declared_sets() const { return declared_sets_; }

  /// Whether this parameter set lets pictures be decoded and never shown.
  [[nodiscard]] bool may_hide_pictures(std::string_view set) const;

  /// Whether this parameter set lets reference pictures be left out on purpose.
  [[nodiscard]] bool may_skip_frames(std::string_view set) const;

 private:
  [[nodiscard]] std::vector<std::string_view> read_record(std::string_view record);
  [[nodiscard]] bool split(AVPacket const& packet, std::vector<std::string_view>& pieces) const;
  [[nodiscard]] nal_unit classify(std::string_view bytes) const;

  bool is_hevc_;
  /// The size of the length before each unit; 0 where there are start codes.
  int length_bytes_ = 0;
  std::vector<std::string> declared_sets_;
};

/// Appends a unit with a start code before it.
void append_unit(std::string& stream, std::string_view unit);

}  // namespace pxcmp::io::video
