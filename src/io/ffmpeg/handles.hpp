// FFmpeg's headers, and owners for its objects.
#pragma once

#include <cstring>
#include <memory>
#include <new>
#include <span>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
}

namespace pxcmp::io::ffmpeg {

struct deleter {
  void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVCodecParameters* stream) const { avcodec_parameters_free(&stream); }
  void operator()(AVCodecParserContext* parser) const { av_parser_close(parser); }
  void operator()(AVFormatContext* format) const { avformat_close_input(&format); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVIOContext* io) const {
    av_freep(&io->buffer);
    avio_context_free(&io);
  }
};

template <class Object>
using handle = std::unique_ptr<Object, deleter>;

/// Takes over what one of FFmpeg's allocators returned.
/// @throws std::bad_alloc if that is null.
template <class Object>
[[nodiscard]] handle<Object> own(Object* object) {
  if (object == nullptr) throw std::bad_alloc{};
  return handle<Object>{object};
}

/// A packet with a copy of `bytes`, of which there are some, and under 2 GiB.
[[nodiscard]] inline handle<AVPacket> packet_of(std::span<std::byte const> bytes) {
  auto packet = own(av_packet_alloc());
  if (av_new_packet(packet.get(), static_cast<int>(bytes.size())) < 0) throw std::bad_alloc{};
  std::memcpy(packet->data, bytes.data(), bytes.size());
  return packet;
}

}  // namespace pxcmp::io::ffmpeg
