// The containers whose checks are short.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

extern "C" {
#include <libavutil/bswap.h>
}

#include "io/video/checks/container_check.hpp"

namespace pxcmp::io::video {
namespace {

using namespace std::string_view_literals;

std::uint64_t little_long(byte_reader& in) { return av_bswap64(in.big_long(8)); }

/// Y4M and DV, where the last frame must end the file.
class frame_row_check final : public container_check {
 public:
  using container_check::container_check;

  void add(AVPacket& packet) override {
    container_check::add(packet);
    if (!is_video(packet)) return;
    end_ = packet.pos + packet.size;
    if (end_ > demuxer_position()) file().fail_cut_short();
  }

  void explain_failure() override {
    if (end_ > 0 && file().holds(end_, "YUV4MPEG2")) fail_second_file();
  }

  void finish() override {
    if (end_ > 0 && end_ != demuxer_position()) file().fail_cut_short();
  }

 private:
  std::uint64_t end_ = 0;
};

class ivf_check final : public element_walk {
 public:
  using element_walk::element_walk;

 private:
  std::uint64_t step(byte_reader& in) override {
    constexpr std::uint64_t file_header_bytes = 32;
    constexpr std::uint64_t frame_header_bytes = 12;
    auto const start = in.position();
    if (start == 0) return file_header_bytes;
    if (in.next_is("DKIF")) fail_second_file();
    return start + frame_header_bytes + in.little(4);
  }
};

/// A long file is several RIFF chunks, of which only the first has the type "AVI ".
class avi_check final : public element_walk {
 public:
  using element_walk::element_walk;

 private:
  std::uint64_t step(byte_reader& in) override {
    constexpr std::uint32_t unknown = 0xffff'ffff;  // Left by a writer that could not seek.
    // A chunk of odd length is followed by a byte of padding, which the last may lack.
    if (in.position() % 2 == 1 && in.peek() == 0) return in.position() + 1;
    auto const start = in.position();
    bool const is_riff = in.next_is("RIFF");
    bool const is_list = is_riff || in.next_is("LIST");
    if (!is_riff && !is_streamed_) return nowhere;
    if (std::ranges::any_of(in.text(4), [](char each) { return each < ' '; })) return nowhere;
    auto const length = in.little(4);
    if (is_riff && start > 0 && in.next_is("AVI ")) fail_second_file();
    if (!is_list || length != unknown) return in.position() + length;
    is_streamed_ = true;
    return in.position() + 4;
  }

  /// Only then are inner chunks looked at.
  bool is_streamed_ = false;
};

/// A row of objects, each a 16-byte name and its length. One holds packets of equal length.
class asf_check final : public element_walk {
 public:
  using element_walk::element_walk;

 private:
  std::uint64_t step(byte_reader& in) override {
    constexpr auto header_name = "\x30\x26\xb2\x75\x8e\x66\xcf\x11"sv;
    constexpr auto data_name = "\x36\x26\xb2\x75\x8e\x66\xcf\x11"sv;
    constexpr std::uint64_t name_and_length_bytes = 24;
    constexpr std::uint64_t data_header_bytes = 50;
    auto const start = in.position();
    if (start > 0 && in.next_is(header_name)) fail_second_file();
    if (data_end_ && start < *data_end_) {
      if (!packet_start_) packet_start_ = in.peek();
      bool const has_error_correction = (*packet_start_ & 0x80) != 0;
      if (in.peek() == packet_start_ || !has_error_correction)
        return start + container().packet_size;
      if (data_end_ != nowhere) fail_damaged("an ASF packet is malformed");
      data_end_ = start;
    }
    // After the data come indexes, and whatever a broadcaster ends with.
    if (data_end_) return start + 1;
    bool const is_data = in.next_is(data_name);
    in.skip(16);
    auto const length = little_long(in);
    if (is_data && container().packet_size > 0) {
      data_end_ = length > data_header_bytes && length <= INT64_MAX ? start + length : nowhere;
      return start + data_header_bytes;
    }
    if (length < name_and_length_bytes || length > INT64_MAX) return nowhere;
    return start + length;
  }

  void finish() override {
    element_walk::finish();
    if (data_end_ && data_end_ != nowhere && *data_end_ > file().size()) file().fail_cut_short();
  }

  /// Set once the packets have begun; `nowhere` if their writer could not go back to say.
  std::optional<std::uint64_t> data_end_;
  /// The first packet's first byte. If it holds flags for error correction, all have the same.
  std::optional<int> packet_start_;
};

/// A row of tags, each followed by its own length. FFmpeg skips some where that length is wrong.
class flv_check final : public element_walk {
 public:
  using element_walk::element_walk;

  void add(AVPacket& packet) override {
    element_walk::add(packet);
    if (!is_video(packet)) return;
    ++packets_;
    check_count();
  }

  void finish() override {
    element_walk::finish();
    check_count();
  }

 private:
  std::uint64_t step(byte_reader& in) override {
    constexpr std::uint64_t bytes_round_data = 15;
    constexpr int sound = 8;
    constexpr int picture = 9;
    constexpr int script = 18;
    auto const start = in.position();
    if (start == 0) {
      in.skip(5);
      return std::uint64_t{in.big(4)} + 4;
    }
    if (in.next_is("FLV\1")) fail_second_file();
    int const type = in.byte() & 0x1f;
    auto const length = in.big(3);
    in.skip(4);
    auto const stream = in.big(3);
    if ((type != sound && type != picture && type != script) || stream != 0) {
      fail_damaged("an FLV tag is malformed");
    }
    if (type == picture && holds_frame(in, length)) ++frames_;
    return start + bytes_round_data + length;
  }

  /// Others hold commands, or the settings of H.264 or MPEG-4.
  static bool holds_frame(byte_reader& in, std::uint32_t length) {
    constexpr int first_other_kind = 5;
    constexpr int first_codec_with_settings = 7;
    if (length < 2) return false;
    int const kind_and_codec = in.byte();
    if (kind_and_codec >> 4 >= first_other_kind) return false;
    return (kind_and_codec & 15) < first_codec_with_settings || (length > 5 && in.byte() == 1);
  }

  void check_count() const {
    if (packets_ < frames_) fail_damaged("a frame is lost");
  }

  std::int64_t frames_ = 0;
  std::int64_t packets_ = 0;
};

/// A row of keys, lengths and values (SMPTE ST 377-1). Its header counts the frames.
class mxf_check final : public element_walk {
 public:
  using element_walk::element_walk;

  void add(AVPacket& packet) override {
    element_walk::add(packet);
    frames_ += is_video(packet) ? 1 : 0;
  }

  void finish() override {
    walk_to(nowhere - 1);
    if (frames_ < video().duration) file().fail_cut_short();
  }

 private:
  std::uint64_t step(byte_reader& in) override {
    constexpr auto header_key = "\x06\x0e\x2b\x34\x02\x05\x01\x01\x0d\x01\x02\x01\x01\x02"sv;
    constexpr int long_form = 0x80;
    if (in.position() > 0 && in.next_is(header_key)) fail_second_file();
    if (!in.next_is(header_key.substr(0, 4))) return nowhere;
    in.skip(16);
    std::uint64_t length = in.byte();
    if (length > long_form + 8) return nowhere;
    if (length >= long_form) length = in.big_long(static_cast<int>(length) - long_form);
    return length > INT64_MAX ? nowhere : in.position() + length;
  }

  std::int64_t frames_ = 0;
};

/// Only FFmpeg can parse a frame's header, so this looks at the bytes between its packets. Those
/// are a frame's header, and before that any packets of the container's own, which start with 'N'.
class nut_check final : public container_check {
 public:
  using container_check::container_check;

  void add(AVPacket& packet) override {
    container_check::add(packet);
    if (packet.pos < 0) return;
    if (end_ > 0 && std::cmp_greater(packet.pos, end_)) check_gap(packet.pos - end_, 1);
    // FFmpeg shortens a frame that the file ends in, and does not flag it.
    if (container().pb->eof_reached != 0) file().fail_cut_short();
    end_ = demuxer_position();
  }

  void explain_failure() override {
    if (end_ > 0 && demuxer_position() > end_) check_gap(demuxer_position() - end_, 1);
  }

  void finish() override {
    if (end_ == 0) return;
    auto const rest = end_ < file().size() ? check_gap(file().size() - end_, 0) : "";
    // Only the index at its end shows a file to be whole.
    if (rest.find("NX\xdd\x67\x2f\x23\xe6\x4e") == rest.npos) file().fail_cut_short();
  }

  [[nodiscard]] std::uint64_t position() const override { return end_; }

 private:
  /// FFmpeg takes its first bytes for a frame's header, so it may reach past a gap. It is read byte
  /// by byte, so that a live pipe is not waited for.
  [[nodiscard]] bool has_signature_at(std::uint64_t offset) const {
    return std::ranges::all_of("nut/multimedia container"sv, [&](char const& each) {
      return file().holds(offset++, {&each, 1});
    });
  }

  /// After damage, FFmpeg goes on at the next sync point. Returns the gap's bytes.
  std::string check_gap(std::uint64_t bytes, int most_sync_points) const {
    constexpr std::uint64_t most_bytes = 16 << 20;
    constexpr auto sync_point = "NK\xe4\xad\xee\xca\x45\x69"sv;
    std::string gap(std::min(bytes, most_bytes), '\0');
    file().read_exactly(end_, std::as_writable_bytes(std::span{gap}));
    for (auto at = gap.find('n'); at != gap.npos; at = gap.find('n', at + 1)) {
      if (has_signature_at(end_ + at)) fail_second_file();
    }
    int count = 0;
    for (auto at = gap.find(sync_point); at != gap.npos; at = gap.find(sync_point, at + 1)) ++count;
    if (count > (gap[0] == 'N' ? most_sync_points : 0)) {
      if (most_sync_points == 0) file().fail_cut_short();
      fail_damaged("a frame is lost");
    }
    return gap;
  }

  /// Of the latest packet.
  std::uint64_t end_ = 0;
};

}  // namespace

std::unique_ptr<container_check> check_row_of_frames(checked_video subject) {
  return std::make_unique<frame_row_check>(subject);
}

std::unique_ptr<container_check> check_ivf(checked_video subject) {
  return std::make_unique<ivf_check>(subject);
}

std::unique_ptr<container_check> check_avi(checked_video subject) {
  return std::make_unique<avi_check>(subject);
}

std::unique_ptr<container_check> check_asf(checked_video subject) {
  return std::make_unique<asf_check>(subject);
}

std::unique_ptr<container_check> check_flv(checked_video subject) {
  return std::make_unique<flv_check>(subject);
}

std::unique_ptr<container_check> check_mxf(checked_video subject) {
  return std::make_unique<mxf_check>(subject);
}

std::unique_ptr<container_check> check_nut(checked_video subject) {
  return std::make_unique<nut_check>(subject);
}

}  // namespace pxcmp::io::video
