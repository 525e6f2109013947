#include "io/ffmpeg/decoder.hpp"

#include <cerrno>
#include <string>

namespace pxcmp::io::ffmpeg {

decoder::decoder(AVCodecParameters const& stream, log_capture& log, AVCodec const* codec)
    : log_{log} {
  if (codec == nullptr) codec = avcodec_find_decoder(stream.codec_id);
  if (codec == nullptr) {
    log.file().fail(std::string{"the installed FFmpeg has no decoder for "} +
                    avcodec_get_name(stream.codec_id));
  }
  codec_ = own(avcodec_alloc_context3(codec));
  log_.check(avcodec_parameters_to_context(codec_.get(), &stream));
  codec_->opaque = static_cast<log_sink*>(&log);
  codec_->flags |= AV_CODEC_FLAG_BITEXACT;
  codec_->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
}

void decoder::open() {
  log_capture::scope const capturing{log_};
  log_.check(avcodec_open2(codec_.get(), nullptr, nullptr));
}

void decoder::send(AVPacket const* packet) {
  log_capture::scope const capturing{log_};
  log_.check(avcodec_send_packet(codec_.get(), packet));
}

handle<AVFrame> decoder::receive() {
  log_capture::scope const capturing{log_};
  auto picture = own(av_frame_alloc());
  int const status = avcodec_receive_frame(codec_.get(), picture.get());
  bool const none = status == AVERROR(EAGAIN) || status == AVERROR_EOF;
  log_.check(none ? 0 : status);
  if (none) return nullptr;
  if ((picture->flags & AV_FRAME_FLAG_CORRUPT) != 0 || picture->decode_error_flags != 0) {
    log_.file().fail("a frame is damaged");
  }
  return picture;
}

}  // namespace pxcmp::io::ffmpeg
