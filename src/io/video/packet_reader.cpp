#include "io/video/packet_reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/core.h>

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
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

/// The layout of a page is that of RFC 3533.
bool ends_with_last_ogg_page(input_file& file) {
  constexpr std::size_t header_bytes = 27;
  constexpr std::size_t longest_page = header_bytes + 255 + 255 * 255;
  constexpr int end_of_stream_flag = 4;
  std::string tail(std::min<std::uint64_t>(file.size(), longest_page), '\0');
  file.read_exactly(file.size() - tail.size(), std::as_writable_bytes(std::span{tail}));
  for (auto at = tail.find("OggS"); at != std::string::npos; at = tail.find("OggS", at + 1)) {
    auto const page = std::string_view{tail}.substr(at);
    if (page.size() < header_bytes || (page[5] & end_of_stream_flag) == 0) continue;
    auto const lengths =
        page.substr(header_bytes, static_cast<unsigned char>(page[header_bytes - 1]));
    auto size = header_bytes + lengths.size();
    for (unsigned char const length : lengths) size += length;
    if (size == page.size()) return true;
  }
  return false;
}

}  // namespace

packet_reader::packet_reader(open_request request)
    : request_{std::move(request)}, log_{*request_.file}, demuxer_{*request_.file, log_} {
  if ((container().ctx_flags & AVFMTCTX_NOHEADER) != 0) find_late_streams();
  choose_stream();
  auto const& coded = *stream_->codecpar;
  if (coded.width > 0 && coded.height > 0) request_.check_size({coded.width, coded.height});
}

handle<AVPacket> packet_reader::next() {
  auto packet = ffmpeg::own(av_packet_alloc());
  while (demuxer_.read(*packet)) {
    packets_read_.resize(container().nb_streams);
    ++packets_read_[packet->stream_index];
    packets_end_ = avio_tell(container().pb);
    if (packet->stream_index != stream_->index) {
      if (is_video(*container().streams[packet->stream_index])) choose_stream();
    } else if (packet->size > 0) {
      return packet;
    }
  }
  check_ending();
  return nullptr;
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

bool packet_reader::is_in(char const* container_names) const {
  return av_match_list(container_name(), container_names, ',') != 0;
}

/// This decodes some frames, so it is kept for containers with no list of their streams.
void packet_reader::find_late_streams() {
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
  auto const wanted = request_.options.stream;
  if (count == 1 && wanted.value_or(0) != 0) file.fail("holds one video stream, which is number 0");
  if (count > 1 && (!wanted || *wanted < 0 || *wanted >= count)) {
    file.fail(fmt::format("holds {} video streams; use --stream 0 to {}", count, count - 1));
  }
  stream_ = videos[wanted.value_or(0)];
}

/// FFmpeg takes all of these cuts for the end.
void packet_reader::check_ending() {
  auto const end = avio_tell(container().pb);
  bool cut = false;
  if (is_in("mov")) {
    cut = lacks_indexed_packets();
  } else if (is_in("yuv4mpegpipe,ivf")) {
    cut = packets_end_ != 0 && end != packets_end_;
  } else if (is_in("avi")) {
    cut = ends_inside_riff_chunk();
  } else if (is_in("ogg")) {
    cut = !ends_with_last_ogg_page(*request_.file);
  } else if (std::int64_t bytes = 0; is_in("mpegts")) {
    av_opt_get_int(container().priv_data, "ts_packetsize", 0, &bytes);
    cut = bytes > 0 && request_.file->size() % bytes != 0;
  }
  if (cut) request_.file->fail_cut_short();
}

bool packet_reader::lacks_indexed_packets() const {
  for (unsigned i = 0; i < container().nb_streams; ++i) {
    auto const& each = *container().streams[i];
    if (!is_video(each) && each.codecpar->codec_type != AVMEDIA_TYPE_AUDIO) continue;
    if (each.discard == AVDISCARD_ALL) continue;
    auto const read = i < packets_read_.size() ? packets_read_[i] : 0;
    if (read < avformat_index_get_entries_count(&each)) return true;
  }
  return false;
}

bool packet_reader::ends_inside_riff_chunk() {
  // What a writer that could not seek leaves.
  constexpr std::uint32_t unknown_length = 0xffff'ffff;
  auto& file = *request_.file;
  // A pipe's start is gone, but its header's count of video chunks serves instead.
  if (!file.seekable()) {
    constexpr std::int64_t unknown_count = 1 << 30;
    return stream_->nb_frames < unknown_count && avformat_index_get_entries_count(stream_) > 0 &&
           avformat_index_get_entry(stream_, avformat_index_get_entries_count(stream_) - 1)
                       ->timestamp +
                   1 <
               stream_->nb_frames;
  }
  for (std::uint64_t at = 0; file.holds(at, "RIFF");) {
    std::array<std::byte, 4> field{};
    file.read_exactly(at + 4, field);
    std::uint64_t const length = AV_RL32(field.data());
    if (length == unknown_length) break;
    if (at + 8 + length > file.size()) return true;
    at += 8 + length + length % 2;
  }
  return false;
}

}  // namespace pxcmp::io::video
