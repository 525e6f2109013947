#include "io/ffmpeg/decoder.hpp"

#include <cerrno>
#include <string>
#include <utility>

#include "io/ffmpeg/failure.hpp"

namespace pxcmp::io::ffmpeg {

decoder::decoder(AVCodecParameters const& stream, input_file const& file, AVCodec const* codec)
    : file_{file} {
  silence_log();
  if (codec == nullptr) codec = avcodec_find_decoder(stream.codec_id);
  if (codec == nullptr) {
    file.fail(std::string{"the installed FFmpeg has no decoder for "} +
              avcodec_get_name(stream.codec_id));
  }
  codec_ = own(avcodec_alloc_context3(codec));
  check(avcodec_parameters_to_context(codec_.get(), &stream));
  codec_->flags |= AV_CODEC_FLAG_BITEXACT;
  codec_->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
  codec_->opaque = this;
  codec_->get_buffer2 = allocate;
#if LIBAVCODEC_VERSION_MAJOR < 60
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  codec_->thread_safe_callbacks = 1;  // Later versions take it for granted.
#pragma GCC diagnostic pop
#endif
}

void decoder::open(std::function<void(AVFrame&)> prepare) {
  prepare_ = std::move(prepare);
  auto const* const codec = codec_->codec;
  int status = avcodec_open2(codec_.get(), codec, nullptr);
  if ((status == AVERROR(EAGAIN) || status == AVERROR(ENOMEM)) && codec_->thread_count > 1) {
    codec_->thread_count = 1;
    status = avcodec_open2(codec_.get(), codec, nullptr);
  }
  check(status);
}

void decoder::send(AVPacket const* packet) { check(avcodec_send_packet(codec_.get(), packet)); }

handle<AVFrame> decoder::receive() {
  auto picture = own(av_frame_alloc());
  int const status = avcodec_receive_frame(codec_.get(), picture.get());
  bool const none = status == AVERROR(EAGAIN) || status == AVERROR_EOF;
  check(none ? 0 : status);
  if (none) return nullptr;
  if ((picture->flags & AV_FRAME_FLAG_CORRUPT) != 0 || picture->decode_error_flags != 0) {
    check(AVERROR_INVALIDDATA);
  }
  return picture;
}

int decoder::allocate(AVCodecContext* codec, AVFrame* picture, int flags) {
  auto& self = *static_cast<decoder*>(codec->opaque);
  int const status = avcodec_default_get_buffer2(codec, picture, flags);
  if (status == AVERROR(ENOMEM)) self.lacked_memory_ = true;
  if (status >= 0 && self.prepare_) self.prepare_(*picture);
  return status;
}

void decoder::check(int status) const {
  if (lacked_memory_) status = AVERROR(ENOMEM);
  if (status < 0) fail(file_, status, "a frame");
}

}  // namespace pxcmp::io::ffmpeg
