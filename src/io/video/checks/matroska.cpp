// Matroska and WebM, as RFC 8794 and RFC 9559 define them. After an element that it cannot parse,
// FFmpeg goes on with the next cluster, so the blocks of video are counted here.

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <vector>

#include "io/video/checks/container_check.hpp"

namespace pxcmp::io::video {
namespace {

namespace id {
constexpr std::uint64_t segment = 0x18538067;
constexpr std::uint64_t tracks = 0x1654ae6b;
constexpr std::uint64_t track = 0xae;
constexpr std::uint64_t track_number = 0xd7;
constexpr std::uint64_t track_type = 0x83;
constexpr std::uint64_t cluster = 0x1f43b675;
constexpr std::uint64_t block_group = 0xa0;
constexpr std::uint64_t block = 0xa1;
constexpr std::uint64_t simple_block = 0xa3;
}  // namespace id

/// A number whose first set bit tells its length in bytes.
struct coded_number {
  std::uint64_t with_marker;
  int bytes;

  [[nodiscard]] std::uint64_t marker() const { return std::uint64_t{1} << 7 * bytes; }
  [[nodiscard]] std::uint64_t value() const { return with_marker - marker(); }
  /// A writer that cannot go back leaves a length all ones.
  [[nodiscard]] bool is_unknown() const { return value() == marker() - 1; }
};

class matroska_check final : public element_walk {
 public:
  using element_walk::element_walk;

  void add(AVPacket& packet) override {
    element_walk::add(packet);
    auto const& stream = *container().streams[packet.stream_index];
    if (stream.codecpar->codec_type != AVMEDIA_TYPE_VIDEO) return;
    if ((stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) return;
    ++video_packets_;
    check_count();
  }

  void finish() override {
    element_walk::finish();
    if (!open_ends_.empty() && open_ends_.front() > file().size()) file().fail_cut_short();
    check_count();
  }

 private:
  std::uint64_t step(byte_reader& in) override {
    constexpr std::array entered{id::segment, id::tracks, id::track, id::cluster, id::block_group};
    auto const start = in.position();
    while (!open_ends_.empty() && open_ends_.back() <= start) open_ends_.pop_back();
    if (start > 0 && in.peek() == 0x1a && in.next_is("\x1a\x45\xdf\xa3")) fail_second_file();
    if (start >= segment_end_) return nowhere;
    auto const name = read_number(in).with_marker;
    auto const size = read_number(in);
    bool const is_entered = std::ranges::count(entered, name) > 0;
    if (size.is_unknown()) {
      if (name != id::segment && name != id::cluster) fail_malformed();
      return in.position();
    }
    auto const end = in.position() + size.value();
    if (!open_ends_.empty() && end > open_ends_.back()) fail_malformed();
    if (name == id::segment) segment_end_ = end;
    if (is_entered) open_ends_.push_back(end);
    read_contents(name, in, size.value());
    return is_entered ? in.position() : end;
  }

  void read_contents(std::uint64_t name, byte_reader& in, std::uint64_t size) {
    constexpr std::uint64_t video_type = 1;
    constexpr std::uint64_t time_and_flags_bytes = 3;
    if (name == id::track) number_ = type_ = 0;
    if ((name == id::track_number || name == id::track_type) && size <= 8) {
      (name == id::track_number ? number_ : type_) = in.big_long(static_cast<int>(size));
      if (number_ != 0) holds_video_[number_] = type_ == video_type;
    }
    if (name != id::block && name != id::simple_block) return;
    auto const track = read_number(in);
    auto const found = holds_video_.find(track.value());
    // The tracks may be listed after the clusters.
    if (found == holds_video_.end() && !holds_video_.empty()) fail_malformed();
    bool const is_empty = size <= track.bytes + time_and_flags_bytes;
    if (found != holds_video_.end() && found->second && !is_empty) ++video_blocks_;
  }

  coded_number read_number(byte_reader& in) const {
    if (in.peek() < 0) file().fail_cut_short();
    int const bytes = std::countl_zero(static_cast<std::uint8_t>(in.peek())) + 1;
    if (bytes > 8) fail_malformed();
    return {in.big_long(bytes), bytes};
  }

  /// A block may be laced from several packets.
  void check_count() const {
    if (video_packets_ < video_blocks_) fail_damaged("a frame is lost");
  }

  [[noreturn]] void fail_malformed() const { fail_damaged("a Matroska element is malformed"); }

  /// Of the elements of known length that the walk is in, from the outermost on.
  std::vector<std::uint64_t> open_ends_;
  std::uint64_t segment_end_ = nowhere;
  /// Of the track that is being described.
  std::uint64_t number_ = 0;
  std::uint64_t type_ = 0;
  std::map<std::uint64_t, bool> holds_video_;
  std::int64_t video_blocks_ = 0;
  std::int64_t video_packets_ = 0;
};

}  // namespace

std::unique_ptr<container_check> check_matroska(checked_video subject) {
  return std::make_unique<matroska_check>(subject);
}

}  // namespace pxcmp::io::video
