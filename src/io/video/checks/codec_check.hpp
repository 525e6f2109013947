#pragma once

#include <optional>

#include "io/input_file.hpp"
#include "io/video/checks/last_picture.hpp"
#include "io/video/containers.hpp"
#include "io/video/nal_units.hpp"

namespace pxcmp::io::video {

/// Looks into a video's packets for what its decoder would pass over: layers, alpha that it has no
/// use for, and failed checksums. Each is a `file_error`.
class codec_check {
 public:
  /// `file` and `stream` must outlive the check.
  /// @throws file_error if the codec is not listed.
  codec_check(input_file const& file, container const& kind, AVStream const& stream);

  /// Takes each packet in turn. Returns false for those before the first that can be decoded, as in
  /// a capture that starts between keyframes.
  [[nodiscard]] bool add(AVPacket& packet);

  /// Where the container gives packets no length, fails if the latest one is not whole.
  void check_latest_is_whole() const;

  [[nodiscard]] bool has_started() const { return has_started_; }

  /// How H.264 or HEVC packets are made up; nothing for other codecs.
  [[nodiscard]] std::optional<nal_syntax> const& syntax() const { return syntax_; }

 private:
  [[nodiscard]] bool can_start_at(AVPacket& packet, std::vector<nal_unit> const& units) const;
  void check_side_data(AVPacket const& packet) const;

  input_file const& file_;
  container const& kind_;
  AVStream const& stream_;
  AVCodecID codec_;
  std::optional<nal_syntax> syntax_;
  std::optional<last_picture> last_picture_;
  bool has_started_ = false;
  /// Of the latest packet.
  bool ends_in_headers_ = false;
};

/// Whether this is VP8 or VP9 whose container declares alpha beside each packet.
[[nodiscard]] bool has_webm_alpha(AVStream const& stream);

}  // namespace pxcmp::io::video
