#pragma once

#include <atomic>
#include <functional>

#include "io/ffmpeg/handles.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io::ffmpeg {

/// Turns one stream's packets into frames, bit-exactly, and any damage into a `file_error`.
class decoder {
 public:
  /// `file` must outlive this object. Without `codec`, FFmpeg's choice for the stream is used.
  decoder(AVCodecParameters const& stream, input_file const& file, AVCodec const* codec = nullptr);
  decoder(decoder const&) = delete;
  decoder& operator=(decoder const&) = delete;

  /// Settings, such as threads and `max_pixels`, go here before `open`. Leave `opaque` alone.
  [[nodiscard]] AVCodecContext& context() const { return *codec_; }

  /// Works on the calling thread alone if the system has no others to spare.
  /// `prepare` is given each new frame before it is decoded into, on any thread. It may not throw.
  void open(std::function<void(AVFrame&)> prepare = {});

  /// Null says that the stream has ended. Take all waiting frames first.
  void send(AVPacket const* packet);

  /// Null if the decoder needs another packet, or has given its last frame.
  [[nodiscard]] handle<AVFrame> receive();

 private:
  static int allocate(AVCodecContext* codec, AVFrame* picture, int flags);
  void check(int status) const;

  input_file const& file_;
  std::function<void(AVFrame&)> prepare_;
  /// Some decoders report a failed allocation as bad data, or not at all.
  std::atomic<bool> lacked_memory_ = false;
  /// Last, since its threads use the rest.
  handle<AVCodecContext> codec_;
};

}  // namespace pxcmp::io::ffmpeg
