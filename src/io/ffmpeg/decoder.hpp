#pragma once

#include "io/ffmpeg/handles.hpp"
#include "io/ffmpeg/log_capture.hpp"

namespace pxcmp::io::ffmpeg {

/// Turns one stream's packets into frames, bit-exactly, and any damage into a `file_error`.
class decoder {
 public:
  /// `log` must outlive this object. Without `codec`, FFmpeg's choice for the stream is used.
  decoder(AVCodecParameters const& stream, log_capture& log, AVCodec const* codec = nullptr);

  /// Settings, such as threads and `max_pixels`, go here before `open`. Leave `opaque` alone.
  [[nodiscard]] AVCodecContext& context() const { return *codec_; }
  void open();

  /// Null says that the stream has ended. Take all waiting frames first.
  void send(AVPacket const* packet);

  /// Null if the decoder needs another packet, or has given its last frame.
  [[nodiscard]] handle<AVFrame> receive();

 private:
  log_capture& log_;
  handle<AVCodecContext> codec_;
};

}  // namespace pxcmp::io::ffmpeg
