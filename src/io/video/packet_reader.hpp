#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "io/source.hpp"
#include "io/video/checks/codec_check.hpp"
#include "io/video/checks/container_check.hpp"
#include "io/video/demuxer.hpp"

namespace pxcmp::io::video {

/// The packets of a file's video stream, from the first that can be decoded. Picture data that is
/// lost, or that would go unread, is a `file_error`.
class packet_reader {
 public:
  /// @throws unknown_format if the file holds no video.
  explicit packet_reader(open_request request);

  /// Null at the end.
  [[nodiscard]] handle<AVPacket> next();
  /// What `next` will give.
  [[nodiscard]] AVPacket const* peek();

  [[nodiscard]] open_request const& request() const { return request_; }
  [[nodiscard]] AVStream& stream() const { return stream_; }
  [[nodiscard]] container const& kind() const { return demuxer_.kind(); }
  [[nodiscard]] std::optional<nal_syntax> const& syntax() const { return codec_check_.syntax(); }
  [[nodiscard]] bool has_sound() const;

  /// Whether this is a pipe whose header does not show it to hold a finished file.
  [[nodiscard]] bool may_be_live() const;

  /// A bare elementary stream has none, and FFmpeg makes some up.
  [[nodiscard]] bool has_timestamps() const;
  [[nodiscard]] std::optional<double> seconds(std::int64_t timestamp) const;

  /// As `source::expected_frames`.
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const;

 private:
  [[nodiscard]] AVFormatContext& format() const { return demuxer_.context(); }
  [[nodiscard]] AVStream& choose_stream() const;
  [[nodiscard]] bool read(AVPacket& packet);

  open_request request_;
  /// Read early, since a pipe's start is not kept.
  bool has_segment_length_;
  demuxer demuxer_;
  AVStream& stream_;
  codec_check codec_check_;
  std::unique_ptr<container_check> container_check_;
  /// Null within, if the end was peeked at.
  std::optional<handle<AVPacket>> peeked_;
  bool has_skipped_packets_ = false;
};

}  // namespace pxcmp::io::video
