#include "io/video/packet_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <fmt/core.h>

extern "C" {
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
      demuxer_{*request_.file},
      stream_{choose_stream()},
      codec_check_{*request_.file, kind(), stream_},
      container_check_{make_check(kind(), {*request_.file, format(), stream_})} {
  auto const& coded = *stream_.codecpar;
  if (coded.width > 0 && coded.height > 0) request_.check_size({coded.width, coded.height});
}

handle<AVPacket> packet_reader::next() {
  if (peeked_) return *std::exchange(peeked_, std::nullopt);
  auto packet = ffmpeg::own(av_packet_alloc());
  while (read(*packet)) {
    container_check_->add(*packet);
    if (packet->stream_index != stream_.index) {
      // A second video stream may turn up at any time.
      if (is_video(*format().streams[packet->stream_index])) static_cast<void>(choose_stream());
    } else if (packet->size > 0) {
      if (container_check_->is_at_doubtful_join()) codec_check_.check_latest_is_whole();
      if (codec_check_.add(*packet)) return packet;
      has_skipped_packets_ = true;
    }
  }
  container_check_->finish();
  codec_check_.check_latest_is_whole();
  if (has_skipped_packets_ && !codec_check_.has_started()) {
    request_.file->fail("holds no keyframe to start from");
  }
  return nullptr;
}

AVPacket const* packet_reader::peek() {
  peeked_ = next();
  return peeked_->get();
}

bool packet_reader::read(AVPacket& packet) {
  try {
    return demuxer_.read(packet, container_check_->position());
  } catch (file_error const&) {
    container_check_->explain_failure();
    throw;
  }
}

bool packet_reader::has_sound() const {
  return std::any_of(
      format().streams, format().streams + format().nb_streams,
      [](auto const* each) { return each->codecpar->codec_type == AVMEDIA_TYPE_AUDIO; });
}

bool packet_reader::may_be_live() const {
  if (request_.file->seekable()) return false;
  bool const has_index = kind().demuxer == "mov" && stream_.nb_frames > 0;
  return !has_index && !has_segment_length_;
}

bool packet_reader::has_timestamps() const {
  auto const& reader = *format().iformat;
  // Demuxers of bare streams take the rate as an option.
  auto const* options = reader.priv_class;
  return (reader.flags & AVFMT_NOTIMESTAMPS) == 0 &&
         av_opt_find(&options, "framerate", nullptr, 0, AV_OPT_SEARCH_FAKE_OBJ) == nullptr;
}

std::optional<double> packet_reader::seconds(std::int64_t timestamp) const {
  if (timestamp == AV_NOPTS_VALUE || !has_timestamps()) return std::nullopt;
  // Dividing last makes 3/10 the double that prints as 0.3.
  return static_cast<double>(timestamp) * stream_.time_base.num / stream_.time_base.den;
}

std::optional<std::int64_t> packet_reader::expected_frames() const {
  constexpr double most = 1e15;
  if (stream_.nb_frames > 0) return stream_.nb_frames;
  double const duration = static_cast<double>(format().duration) / AV_TIME_BASE;
  double const frames = duration * av_q2d(stream_.avg_frame_rate);
  if (duration > 0 && frames >= 1 && frames < most) return std::llround(frames);
  return std::nullopt;
}

AVStream& packet_reader::choose_stream() const {
  std::vector<AVStream*> videos;
  std::copy_if(format().streams, format().streams + format().nb_streams, std::back_inserter(videos),
               [](auto const* each) { return is_video(*each); });
  auto const& file = *request_.file;
  auto const count = std::ssize(videos);
  if (count == 0) throw unknown_format{file.name(), "holds no video"};
  auto const wanted = request_.options.stream;
  if (count == 1 && wanted.value_or(0) != 0) file.fail("holds one video stream, which is number 0");
  if (count > 1 && (!wanted || *wanted < 0 || *wanted >= count)) {
    file.fail(fmt::format("holds {} video streams; use --stream 0 to {}", count, count - 1));
  }
  return *videos[wanted.value_or(0)];
}

}  // namespace pxcmp::io::video
