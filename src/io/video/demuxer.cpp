#include "io/video/demuxer.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include <fmt/core.h>

extern "C" {
#include <libavutil/avstring.h>
}

#include "core/file_extension.hpp"
#include "io/ffmpeg/failure.hpp"
#include "io/unknown_format.hpp"

namespace pxcmp::io::video {
namespace {

constexpr int io_buffer_bytes = 1 << 16;

/// How far a demuxer can go back in a pipe while it reads the header, which in MP4 may come last.
constexpr std::int64_t most_pipe_memory = 1 << 30;

/// And after that. MP4's tracks may lie far apart.
std::int64_t packet_memory_bytes(container const& kind) {
  return kind.demuxer == "mov" ? 32 << 20 : 1 << 20;
}

/// GIF is here for `--reader opencv` alone, as an OpenCV program opens one as a video.
constexpr container gif{"gif", "GIF", "gif"};

/// Video that FFmpeg knows for certain and that is not listed. Its other finds are sound, text,
/// playlists and guesses, which a folder's comparison may pass over.
constexpr char const* unsupported_video =
    "av1,avs2,avs3,bink,cavsvideo,cine,dhav,dirac,flic,gxf,h261,ivr,live_flv,lxf,mlv,mpjpeg,mv,nsv,"
    "nuv,r3d,rm,roq,ser,smk,swf,ty,vc1test,vivo,vvc,wtv";

[[noreturn]] void refuse(input_file const& file, AVInputFormat const& found) {
  if (av_match_name(found.name, unsupported_video) == 0) throw unknown_format{file.name()};
  file.fail(fmt::format("unsupported video container: {}",
                        found.long_name != nullptr ? found.long_name : found.name));
}

container const* find_container(std::string_view names) {
  auto const first = names.substr(0, names.find(','));
  if (first == gif.demuxer) return &gif;
  auto const* const found = std::ranges::find(containers, first, &container::demuxer);
  return found != containers.end() ? found : nullptr;
}

int refuse_to_open(AVFormatContext* /*format*/, AVIOContext** /*io*/, char const* /*url*/,
                   int /*flags*/, AVDictionary** /*options*/) {
  return AVERROR(EPERM);
}

}  // namespace

demuxer::demuxer(input_file& file) : file_{file}, pipe_memory_{most_pipe_memory} {
  ffmpeg::silence_log();
  auto* const buffer = static_cast<std::uint8_t*>(av_malloc(io_buffer_bytes));
  if (buffer == nullptr) throw std::bad_alloc{};
  io_ =
      ffmpeg::own(avio_alloc_context(buffer, io_buffer_bytes, 0, this, read_bytes, nullptr, seek));
  io_->seekable = file.seekable() ? AVIO_SEEKABLE_NORMAL : 0;

  auto const* const found = probe();
  if (found == nullptr) file.fail("the installed FFmpeg cannot read this container");
  kind_ = find_container(found->name);
  if (kind_ == nullptr) refuse(file, *found);

  auto* context = ffmpeg::own(avformat_alloc_context()).release();
  context->pb = io_.get();
  context->io_open = refuse_to_open;
  context->protocol_whitelist = av_strdup("none");
  int const status = avformat_open_input(&context, "", found, nullptr);
  format_.reset(context);  // Null after a failure.
  check(status, "the header");
  // VC-1's decoder needs its settings beforehand, which in a bare stream only a search finds.
  if ((format_->ctx_flags & AVFMTCTX_NOHEADER) != 0 || kind_->demuxer == "vc1") find_late_streams();
  pipe_memory_ = packet_memory_bytes(*kind_);
}

bool demuxer::read(AVPacket& packet, std::uint64_t still_needed) {
  still_needed_ = static_cast<std::int64_t>(std::min<std::uint64_t>(still_needed, INT64_MAX));
  av_packet_unref(&packet);
  int const status = av_read_frame(format_.get(), &packet);
  check(status == AVERROR_EOF ? 0 : status, "a packet");
  return status != AVERROR_EOF;
}

AVInputFormat const* demuxer::probe() {
  // FFmpeg waits for 2 KB, which a live stream of still frames may take long to send.
  if (file_.holds(0, "YUV4MPEG2")) return av_find_input_format("yuv4mpegpipe");
  if (file_.holds(0, "\x1a\x45\xdf\xa3")) return av_find_input_format("matroska");
  AVInputFormat const* found = nullptr;
  int const score = av_probe_input_buffer2(io_.get(), &found, "", nullptr, 0, 0);
  check(score == AVERROR(ENOMEM) ? score : 0, "the header");
  // A low score is FFmpeg's guess, and it has a guess for most bytes. But a short bare stream gets
  // no better, so a guess that the name bears out is taken.
  bool const is_named_so = score > 1 && find_container(found->name) != nullptr &&
                           extension_of(file_.name()) == found->name;
  if (score <= AVPROBE_SCORE_RETRY && !is_named_so) throw unknown_format{file_.name()};
  return found;
}

/// This reads far ahead, so it is kept for containers with no list of their streams.
void demuxer::find_late_streams() {
  // Decoding only lets it stop sooner, which costs more than it saves unless a pipe is waited for.
  if (file_.seekable()) format_->codec_whitelist = av_strdup("none");
  check(avformat_find_stream_info(format_.get(), nullptr), "the header");
}

void demuxer::check(int status, char const* part) const {
  if (failure_) std::rethrow_exception(failure_);
  if (status >= 0) return;
  bool const ran_out = io_->eof_reached != 0 && status != AVERROR(ENOMEM);
  ffmpeg::fail(file_, ran_out ? AVERROR_EOF : status, part);
}

int demuxer::read_bytes(void* opaque, std::uint8_t* out, int size) {
  auto& self = *static_cast<demuxer*>(opaque);
  try {
    auto const kept = std::clamp(self.still_needed_, self.position_ - most_pipe_memory,
                                 self.position_ - self.pipe_memory_);
    if (kept > 0) self.file_.forget_before(kept);
    auto const count = static_cast<int>(
        self.file_.read_some(self.position_, std::as_writable_bytes(std::span{out, out + size})));
    self.position_ += count;
    return count > 0 ? count : AVERROR_EOF;
  } catch (...) {
    if (!self.failure_) self.failure_ = std::current_exception();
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

}  // namespace pxcmp::io::video
