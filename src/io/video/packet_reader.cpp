#include "io/video/packet_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <fmt/core.h>

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
}

#include "io/unknown_format.hpp"

namespace pxcmp::io::video {
namespace {

/// Cover art is not.
bool is_video(AVStream const& stream) {
  return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
         (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
}

/// A writer that cannot go back to Matroska's start leaves the segment's length all ones.
bool has_segment_length(input_file& file) {
  std::string start(64, '\0');
  start.resize(file.read(0, std::as_writable_bytes(std::span{start})));
  auto const segment = start.find("\x18\x53\x80\x67");
  // A length that is known, in the usual 8 bytes, starts with 1 and 0.
  return segment != std::string::npos && start.compare(segment + 4, 2, "\1\0", 2) == 0;
}

}  // namespace

packet_reader::packet_reader(open_request request)
    : request_{std::move(request)},
      has_segment_length_{has_segment_length(*request_.file)},
      log_{*request_.file},
      demuxer_{*request_.file, log_},
      cuts_{container(), *request_.file} {
  if ((container().ctx_flags & AVFMTCTX_NOHEADER) != 0) find_late_streams();
  choose_stream();
  auto const& coded = *stream_->codecpar;
  if (coded.width > 0 && coded.height > 0) request_.check_size({coded.width, coded.height});
  if (!has_packet_lengths() && has_nal_units(coded.codec_id)) last_picture_.emplace(coded.codec_id);
}

handle<AVPacket> packet_reader::next() {
  auto packet = ffmpeg::own(av_packet_alloc());
  while (demuxer_.read(*packet)) {
    cuts_.count(*packet);
    if (packet->stream_index != stream_->index) {
      if (is_video(*container().streams[packet->stream_index])) choose_stream();
    } else if (packet->size > 0) {
      // FFmpeg would hide the frames of a fragment whose times an earlier one covered.
      if (cuts_.is_in_fragment(*stream_)) packet->flags &= ~AV_PKT_FLAG_DISCARD;
      if (last_picture_) last_picture_->add(*packet);
      return packet;
    }
  }
  if (cuts_.has_unread_file()) request_.file->fail("cannot compare several video files in a row");
  if (cuts_.is_cut(*stream_) || (last_picture_ && last_picture_->is_cut())) {
    request_.file->fail_cut_short();
  }
  return nullptr;
}

int packet_reader::streams_to_read() const {
  bool const is_icon = std::string_view{container_name()} == "ico";
  return is_icon && !request_.options.stream ? static_cast<int>(container().nb_streams) : 1;
}

bool packet_reader::may_be_live() const {
  if (request_.file->seekable()) return false;
  bool const has_index =
      std::string_view{container_name()}.starts_with("mov") && stream_->nb_frames > 0;
  return !has_index && !has_segment_length_;
}

bool packet_reader::has_packet_lengths() const {
  return av_match_name(container_name(), "h264,hevc,mpeg,mpegts") == 0;
}

bool packet_reader::has_timestamps() const {
  auto const& format = *container().iformat;
  // Demuxers of bare streams and of piped images take the rate as an option.
  auto const* options = format.priv_class;
  return (format.flags & AVFMT_NOTIMESTAMPS) == 0 &&
         av_opt_find(&options, "framerate", nullptr, 0, AV_OPT_SEARCH_FAKE_OBJ) == nullptr;
}

std::optional<double> packet_reader::seconds(std::int64_t timestamp) const {
  if (timestamp == AV_NOPTS_VALUE || !has_timestamps()) return std::nullopt;
  // Dividing last makes 3/10 the double that prints as 0.3.
  return static_cast<double>(timestamp) * stream_->time_base.num / stream_->time_base.den;
}

std::optional<std::int64_t> packet_reader::expected_frames() const {
  constexpr double most = 1e15;
  if (stream_->nb_frames > 0) return stream_->nb_frames;
  double const duration = static_cast<double>(container().duration) / AV_TIME_BASE;
  double const frames = duration * av_q2d(stream_->avg_frame_rate);
  if (duration > 0 && frames >= 1 && frames < most) return std::llround(frames);
  return std::nullopt;
}

/// This reads far ahead, so it is kept for containers with no list of their streams.
void packet_reader::find_late_streams() {
  // Decoding only lets it stop sooner, which costs more than it saves unless a pipe is waited for.
  if (request_.file->seekable()) container().codec_whitelist = av_strdup("none");
  ffmpeg::log_capture::scope const capturing{log_};
  int const status = avformat_find_stream_info(&container(), nullptr);
  log_.forget_errors();  // The real decoder will meet them again.
  log_.check(status);
}

void packet_reader::choose_stream() {
  std::vector<AVStream*> videos;
  std::copy_if(container().streams, container().streams + container().nb_streams,
               std::back_inserter(videos), [](auto const* each) { return is_video(*each); });
  auto const& file = *request_.file;
  auto const count = std::ssize(videos);
  if (count == 0) throw unknown_format{file.name(), "holds no video"};
  auto const wanted = streams_to_read() > 1 ? 0 : request_.options.stream;
  if (count == 1 && wanted.value_or(0) != 0) file.fail("holds one video stream, which is number 0");
  if (count > 1 && (!wanted || *wanted < 0 || *wanted >= count)) {
    file.fail(fmt::format("holds {} video streams; use --stream 0 to {}", count, count - 1));
  }
  stream_ = videos[wanted.value_or(0)];
}

}  // namespace pxcmp::io::video
