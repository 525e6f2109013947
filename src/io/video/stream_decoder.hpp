#pragma once

#include "io/ffmpeg/decoder.hpp"
#include "io/video/packet_reader.hpp"

namespace pxcmp::io::video {

/// What a decoder must know of a stream. It is a copy, so the demuxer may read on meanwhile.
struct stream_facts {
  explicit stream_facts(packet_reader const& packets);

  open_request request;
  handle<AVCodecParameters> coded;
  /// Null for FFmpeg's own choice.
  AVCodec const* codec = nullptr;
  bool may_be_live;
};

/// FFmpeg's decoder for a video stream, set to give every frame and sample as it was coded.
class stream_decoder {
 public:
  /// `stream` must outlive this object.
  stream_decoder(stream_facts const& stream, int threads);

  /// As those of `ffmpeg::decoder`.
  void send(AVPacket const* packet);
  [[nodiscard]] handle<AVFrame> receive() { return decoder_.receive(); }
  [[nodiscard]] AVCodecContext& context() const { return decoder_.context(); }

  /// A received picture as a frame, with its colour tags and no time.
  [[nodiscard]] frame frame_of(handle<AVFrame> picture) const;

 private:
  open_request const& request_;
  ffmpeg::log_capture log_;
  ffmpeg::decoder decoder_;
  std::int64_t packets_sent_ = 0;
};

}  // namespace pxcmp::io::video
