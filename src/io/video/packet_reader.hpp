#pragma once

#include <cstdint>
#include <optional>

#include "io/ffmpeg/demuxer.hpp"
#include "io/source.hpp"
#include "io/video/cut_detector.hpp"
#include "io/video/last_picture.hpp"

namespace pxcmp::io::video {

using ffmpeg::handle;

/// The packets of a file's video stream. A container that is damaged or cut short, in that stream
/// or another, is a `file_error`.
class packet_reader {
 public:
  /// @throws unknown_format if the file holds no video.
  explicit packet_reader(open_request request);

  /// Null at the end.
  [[nodiscard]] handle<AVPacket> next();

  [[nodiscard]] open_request const& request() const { return request_; }
  [[nodiscard]] AVStream const& stream() const { return *stream_; }
  [[nodiscard]] char const* container_name() const { return container().iformat->name; }

  /// How many streams, from this one on, are to be read in turn. An icon has one for each size.
  [[nodiscard]] int streams_to_read() const;

  /// Whether this is a pipe whose header does not show it to hold a finished file.
  [[nodiscard]] bool may_be_live() const;

  /// Otherwise only decoding can show whether the last packet is whole.
  [[nodiscard]] bool has_packet_lengths() const;

  /// A bare elementary stream has none, and FFmpeg makes some up.
  [[nodiscard]] bool has_timestamps() const;
  [[nodiscard]] std::optional<double> seconds(std::int64_t timestamp) const;

  /// As `source::expected_frames`.
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const;

 private:
  [[nodiscard]] AVFormatContext& container() const { return demuxer_.context(); }
  void find_late_streams();
  void choose_stream();

  open_request request_;
  /// Read early, since a pipe's start is not kept.
  bool has_segment_length_;
  ffmpeg::log_capture log_;
  ffmpeg::demuxer demuxer_;
  cut_detector cuts_;
  AVStream* stream_ = nullptr;
  std::optional<last_picture> last_picture_;
};

}  // namespace pxcmp::io::video
