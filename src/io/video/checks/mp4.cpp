// MP4 and MOV. Their index says which packets there must be.

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "io/video/checks/container_check.hpp"

namespace pxcmp::io::video {
namespace {

class mp4_check final : public container_check {
 public:
  using container_check::container_check;

  void add(AVPacket& packet) override {
    container_check::add(packet);
    packets_.resize(container().nb_streams);
    ++packets_[packet.stream_index];
    packets_end_ = std::max(packets_end_, demuxer_position());
    // FFmpeg would hide the frames of a fragment whose times an earlier one covered.
    if (is_video(packet) && has_fragments()) packet.flags &= ~AV_PKT_FLAG_DISCARD;
    walk_boxes();
  }

  void finish() override {
    walk_boxes(true);
    if (last_file_start_ > 0 && last_file_start_ >= packets_end_) fail_second_file();
    if (lacks_indexed_packets() || box_end_with_frames_ > file().size() || ends_in_header_) {
      file().fail_cut_short();
    }
  }

  [[nodiscard]] std::uint64_t position() const override { return next_box_; }

 private:
  /// Goes through the outermost boxes, as far as the packets have come or to the end.
  void walk_boxes(bool to_end = false) {
    constexpr std::array boxes_with_frames{"moov", "styp", "sidx", "prft", "emsg", "moof", "mdat"};
    constexpr std::uint64_t header_bytes = 8;
    constexpr std::uint64_t long_size_follows = 1;
    while (next_box_ < (to_end ? file().size() : packets_end_)) {
      auto const box = std::exchange(next_box_, UINT64_MAX);
      if (to_end && box + header_bytes > file().size()) {
        ends_in_header_ = has_fragments();  // Otherwise a few more bytes may be padding.
        return;
      }
      in_.seek(box);
      std::uint64_t length = in_.big(4);
      std::string const type{in_.text(4)};
      if (type == "ftyp") last_file_start_ = box;
      if (length == long_size_follows) length = in_.big_long(8);
      if (length < in_.position() - box || length > INT64_MAX / 2) return;
      next_box_ = box + length;
      // A fragment's packets join the index only once its header is read, so a cut there loses
      // none.
      if (to_end && std::ranges::count(boxes_with_frames, type) > 0)
        box_end_with_frames_ = next_box_;
    }
  }

  [[nodiscard]] std::int64_t packets_of(AVStream const& stream) const {
    return stream.index < std::ssize(packets_) ? packets_[stream.index] : 0;
  }

  /// So far. The header's count of frames leaves fragments out.
  [[nodiscard]] bool has_fragments() const { return packets_of(video()) > video().nb_frames; }

  [[nodiscard]] bool lacks_indexed_packets() const {
    auto* const* const streams = container().streams;
    return std::any_of(streams, streams + container().nb_streams, [this](auto const* stream) {
      auto const type = stream->codecpar->codec_type;
      bool const is_read = (type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_AUDIO) &&
                           stream->discard != AVDISCARD_ALL &&
                           (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
      return is_read && packets_of(*stream) < avformat_index_get_entries_count(stream);
    });
  }

  byte_reader in_{file()};
  std::uint64_t next_box_ = 0;
  std::uint64_t last_file_start_ = 0;
  /// Of the last box after the packets that would hold more, or lead to them.
  std::uint64_t box_end_with_frames_ = 0;
  bool ends_in_header_ = false;
  /// For each stream.
  std::vector<std::int64_t> packets_;
  /// Where in the file the furthest packet ended.
  std::uint64_t packets_end_ = 0;
};

}  // namespace

std::unique_ptr<container_check> check_mp4(checked_video subject) {
  return std::make_unique<mp4_check>(subject);
}

}  // namespace pxcmp::io::video
