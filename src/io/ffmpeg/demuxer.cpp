#include "io/ffmpeg/demuxer.hpp"

#include <cerrno>
#include <cstdio>

extern "C" {
#include <libavutil/avstring.h>
}

#include "io/unknown_format.hpp"

namespace pxcmp::io::ffmpeg {
namespace {

constexpr int io_buffer_bytes = 1 << 16;

/// How far a demuxer can go back in a pipe while it reads the header, which in MP4 may come last.
constexpr std::int64_t header_memory_bytes = 1 << 30;

/// And after that. MP4's tracks may lie far apart, and FLV's last tag is looked at again.
std::int64_t packet_memory_bytes(AVInputFormat const& container) {
  return av_match_list(container.name, "mov,flv", ',') != 0 ? 32 << 20 : 1 << 20;
}

/// Playlists and scripts, text shown as video, formats that claim any gzip or JSON file,
/// and stills that FFmpeg decodes wrongly.
constexpr char const* refused_formats =
    "concat,dash,hls,imf,sdp,vobsub,avisynth,vapoursynth,image2,"
    "tty,bin,xbin,adf,idf,libgme,tedcaptions,svg_pipe,tiff_pipe,exr_pipe,pfm_pipe";

int refuse_to_open(AVFormatContext* /*format*/, AVIOContext** /*io*/, char const* /*url*/,
                   int /*flags*/, AVDictionary** /*options*/) {
  return AVERROR(EPERM);
}

}  // namespace

demuxer::demuxer(input_file& file, log_capture& log)
    : file_{file}, log_{log}, pipe_memory_{header_memory_bytes} {
  log_capture::scope const capturing{log_};
  auto* const buffer = static_cast<std::uint8_t*>(av_malloc(io_buffer_bytes));
  if (buffer == nullptr) throw std::bad_alloc{};
  io_ = own(avio_alloc_context(buffer, io_buffer_bytes, 0, this, read_bytes, nullptr, seek));
  io_->seekable = file.seekable() ? AVIO_SEEKABLE_NORMAL : 0;

  auto const* const container = probe();
  if (container == nullptr) file.fail("the installed FFmpeg cannot read this container");

  auto* context = own(avformat_alloc_context()).release();
  context->pb = io_.get();
  context->io_open = refuse_to_open;
  context->protocol_whitelist = av_strdup("none");
  int const status = avformat_open_input(&context, "", container, nullptr);
  format_.reset(context);  // Null after a failure.
  log_.check(status);
  pipe_memory_ = packet_memory_bytes(*container);
}

bool demuxer::read(AVPacket& packet) {
  log_capture::scope const capturing{log_};
  av_packet_unref(&packet);
  int const status = av_read_frame(format_.get(), &packet);
  log_.check(status == AVERROR_EOF ? 0 : status);
  if (status == AVERROR_EOF) return false;
  if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0) file_.fail("a packet is damaged or cut short");
  return true;
}

AVInputFormat const* demuxer::probe() {
  // FFmpeg waits for 2 KB, which a live stream of still frames may take long to send.
  if (file_.holds(0, "YUV4MPEG2")) return av_find_input_format("yuv4mpegpipe");
  if (file_.holds(0, "\x1a\x45\xdf\xa3")) return av_find_input_format("matroska");
  AVInputFormat const* found = nullptr;
  int const score = av_probe_input_buffer2(io_.get(), &found, "", nullptr, 0, 0);
  log_.forget_errors();
  log_.check();
  // A low score is FFmpeg's guess, and it has a guess for most bytes.
  if (score <= AVPROBE_SCORE_RETRY || av_match_name(found->name, refused_formats) != 0) {
    throw unknown_format{file_.name()};
  }
  return found;
}

int demuxer::read_bytes(void* opaque, std::uint8_t* out, int size) {
  auto& self = *static_cast<demuxer*>(opaque);
  try {
    if (self.position_ > self.pipe_memory_) {
      self.file_.forget_before(self.position_ - self.pipe_memory_);
    }
    auto const count = static_cast<int>(
        self.file_.read_some(self.position_, std::as_writable_bytes(std::span{out, out + size})));
    self.position_ += count;
    return count > 0 ? count : AVERROR_EOF;
  } catch (...) {
    self.log_.keep_exception();
    return AVERROR(EIO);
  }
}

std::int64_t demuxer::seek(void* opaque, std::int64_t offset, int whence) {
  auto& self = *static_cast<demuxer*>(opaque);
  if (whence == AVSEEK_SIZE && self.file_.seekable()) {
    return static_cast<std::int64_t>(self.file_.size());
  }
  // FFmpeg turns every other seek into this kind, except when it wants a pipe's size.
  if (whence != SEEK_SET || offset < 0) return AVERROR(ESPIPE);
  return self.position_ = offset;
}

}  // namespace pxcmp::io::ffmpeg
