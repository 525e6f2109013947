#pragma once

#include <string>
#include <vector>

#include "io/video/nal_units.hpp"

namespace pxcmp::io::video {

/// Finds a cut in the last picture of H.264 or HEVC, where the container gives it no length.
///
/// FFmpeg reads on past the end of a slice without a word. But a whole slice decodes the same
/// whatever follows it, so the picture is decoded with several fillers after it. It lacks the
/// pictures that it refers to, so a cut that changes only its motion may not show.
class last_picture {
 public:
  explicit last_picture(AVCodecID codec) : codec_{codec}, syntax_{{.codec_id = codec}} {}

  /// Takes each of the stream's packets, which have start codes, in turn.
  void add(AVPacket const& packet);

  [[nodiscard]] bool is_cut() const;

 private:
  AVCodecID codec_;
  nal_syntax syntax_;
  /// A decoder may drop pictures until it has seen a keyframe.
  std::string first_packet_;
  /// With start codes, in the order in which each was last seen.
  std::vector<std::string> parameter_sets_;
  std::string last_packet_;
  bool ends_in_slice_ = false;
  bool is_malformed_ = false;
};

}  // namespace pxcmp::io::video
