#pragma once

#include <atomic>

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
  std::optional<nal_syntax> syntax;
  /// The container's.
  frame_tags tags;
};

/// FFmpeg's decoder for a video stream, set to give every frame and sample as it was coded.
class stream_decoder {
 public:
  /// `stream` must outlive this object.
  stream_decoder(stream_facts const& stream, int threads);

  /// As those of `ffmpeg::decoder`.
  void send(AVPacket const* packet);
  [[nodiscard]] handle<AVFrame> receive();
  [[nodiscard]] AVCodecContext& context() const { return decoder_.context(); }

  /// A received picture as a frame, with its tags and no time.
  [[nodiscard]] frame frame_of(handle<AVFrame> picture) const;

 private:
  /// Whether the packet holds one picture, whose references must all have come before it.
  [[nodiscard]] bool needs_references(AVPacket const& packet);
  void prepare(AVFrame& picture);
  [[noreturn]] void fail_damaged(char const* what) const;

  stream_facts const& stream_;
  bool may_skip_frames_ = false;
  std::int64_t packets_sent_ = 0;
  /// Of the packet for which the decoder last asked for a frame.
  std::atomic<std::int64_t> latest_number_ = 0;
  std::atomic<bool> lacks_reference_ = false;
  /// Last, since its threads use the rest.
  ffmpeg::decoder decoder_;
};

}  // namespace pxcmp::io::video
