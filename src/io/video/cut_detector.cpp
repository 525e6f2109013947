#include "io/video/cut_detector.hpp"

#include <algorithm>
#include <array>
#include <string>

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
}

#include "io/parts/byte_reader.hpp"

namespace pxcmp::io::video {
namespace {

/// A long AVI file is several RIFF chunks. In a pipe, only the first can be looked at.
std::uint64_t riff_length(input_file& file) {
  constexpr std::uint32_t unknown = 0xffff'ffff;  // Left by a writer that could not seek.
  std::uint64_t end = 0;
  while ((end == 0 || file.seekable()) && file.holds(end + end % 2, "RIFF")) {
    end += end % 2;
    auto const length = byte_reader{file, end + 4}.little(4);
    if (length == unknown) break;
    end += std::uint64_t{8} + length;
  }
  return end;
}

/// The header object and the data object, each a 16-byte name and then its 64-bit length.
std::uint64_t asf_length(input_file& file) {
  std::uint64_t end = 0;
  for (int i = 0; i < 2; ++i) {
    byte_reader in{file, end + 16};
    end += in.little(4);
    end += std::uint64_t{in.little(4)} << 32;
  }
  return end;
}

/// Each FLV tag is followed by its own length, and holds that of its data.
bool ends_with_flv_tag(input_file& file) {
  constexpr std::uint32_t header_bytes = 11;
  auto const end = file.size() - 4;
  auto const length = byte_reader{file, end}.big(4);
  constexpr std::uint32_t longest = header_bytes + 0xff'ffff;
  if (length < header_bytes || length > std::min<std::uint64_t>(end, longest)) return false;
  return byte_reader{file, end - length + 1}.big(3) == length - header_bytes;
}

bool has_flv_after(input_file& file, std::uint64_t tag) {
  constexpr std::uint64_t bytes_round_data = 15;
  while (tag + bytes_round_data <= file.size()) {
    if (file.holds(tag, "FLV\1")) return true;
    tag += byte_reader{file, tag + 1}.big(3) + bytes_round_data;
  }
  return false;
}

/// Walks the boxes from `box` on, for the start of a file that lies beyond `read_end`.
bool has_mp4_after(input_file& file, std::uint64_t box, std::uint64_t read_end) {
  constexpr std::uint64_t long_header_bytes = 16;
  constexpr std::uint64_t long_size_follows = 1;
  for (byte_reader in{file}; box + long_header_bytes <= file.size();) {
    in.seek(box);
    std::uint64_t length = in.big(4);
    if (in.text(4) == "ftyp" && box > 0 && box >= read_end) return true;
    if (length == long_size_follows) length = in.big_long(8);
    if (length < in.position() - box || length > file.size()) break;
    box += length;
  }
  return false;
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
    std::size_t const segments = static_cast<unsigned char>(page[header_bytes - 1]);
    auto size = header_bytes + segments;
    for (unsigned char const length : page.substr(header_bytes, segments)) size += length;
    if (size == page.size()) return true;
  }
  return false;
}

}  // namespace

cut_detector::cut_detector(AVFormatContext& container, input_file& file)
    : container_{container}, file_{file} {
  if (is_in("avi")) promised_bytes_ = riff_length(file);
  if (is_in("asf")) promised_bytes_ = asf_length(file);
}

void cut_detector::count(AVPacket const& packet) {
  packets_.resize(container_.nb_streams);
  ++packets_[packet.stream_index];
  packets_end_ = std::max(packets_end_, avio_tell(container_.pb));
  last_packet_start_ = std::max(last_packet_start_, packet.pos);
}

bool cut_detector::is_cut(AVStream const& video) const {
  if (is_in("mov")) return lacks_indexed_packets() || ends_within_fragment(video);
  if (is_in("mxf")) return packets_of(video) < video.duration;  // It counts in frames.
  if (is_in("yuv4mpegpipe,ivf")) {
    return packets_end_ != 0 && packets_end_ != avio_tell(container_.pb);
  }
  if (is_in("flv")) return !ends_with_flv_tag(file_);
  if (is_in("ogg")) return !ends_with_last_ogg_page(file_);
  if (std::int64_t bytes = 0; is_in("mpegts")) {
    av_opt_get_int(container_.priv_data, "ts_packetsize", 0, &bytes);
    return bytes > 0 && file_.size() % bytes != 0;
  }
  return promised_bytes_ != 0 && file_.size() < promised_bytes_;
}

bool cut_detector::has_unread_file() const {
  if (is_in("flv")) return last_packet_start_ > 0 && has_flv_after(file_, last_packet_start_);
  // A pipe's start is not kept, but its last packet nearly always ends a box.
  return is_in("mov") && has_mp4_after(file_, file_.seekable() ? 0 : packets_end_, packets_end_);
}

bool cut_detector::is_in_fragment(AVStream const& video) const {
  return is_in("mov") && packets_of(video) > video.nb_frames;  // That count leaves fragments out.
}

bool cut_detector::is_in(char const* container_names) const {
  return av_match_list(container_.iformat->name, container_names, ',') != 0;
}

std::int64_t cut_detector::packets_of(AVStream const& stream) const {
  return stream.index < std::ssize(packets_) ? packets_[stream.index] : 0;
}

bool cut_detector::lacks_indexed_packets() const {
  return std::any_of(
      container_.streams, container_.streams + container_.nb_streams, [this](auto const* stream) {
        auto const type = stream->codecpar->codec_type;
        bool const is_read = (type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_AUDIO) &&
                             stream->discard != AVDISCARD_ALL &&
                             (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
        return is_read && packets_of(*stream) < avformat_index_get_entries_count(stream);
      });
}

/// A fragment's packets join the index only once its header is read, so a cut there loses none.
bool cut_detector::ends_within_fragment(AVStream const& video) const {
  constexpr std::array fragment_boxes{"styp", "sidx", "prft", "emsg", "moof", "mdat"};
  constexpr std::uint64_t header_bytes = 8;
  std::uint64_t end = packets_end_;
  while (end + header_bytes <= file_.size()) {
    byte_reader in{file_, end};
    auto const length = in.big(4);
    auto const type = in.text(4);
    if (length < header_bytes || std::ranges::count(fragment_boxes, type) == 0) return false;
    end += length;
  }
  // A few more bytes may be padding, unless fragments came.
  return end > file_.size() || (end < file_.size() && is_in_fragment(video));
}

}  // namespace pxcmp::io::video
