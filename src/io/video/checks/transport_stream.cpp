// MPEG-TS, as ITU-T H.222.0 defines it. Each stream's packets are numbered, and FFmpeg flags any
// gap: also one in the sound, and one where segments were joined, which loses nothing.

#include <algorithm>
#include <array>
#include <utility>

extern "C" {
#include <libavutil/opt.h>
}

#include "io/video/checks/container_check.hpp"

namespace pxcmp::io::video {
namespace {

constexpr std::size_t packet_bytes = 188;
constexpr int sync_byte = 0x47;

struct ts_packet {
  explicit ts_packet(std::span<std::uint8_t const, packet_bytes> bytes)
      : is_flagged{(bytes[1] & 0x80) != 0},
        starts_unit{(bytes[1] & 0x40) != 0},
        stream{(bytes[1] & 0x1f) << 8 | bytes[2]},
        counter{bytes[3] & 15} {
    bool const has_adaptation = (bytes[3] & 0x20) != 0;
    std::size_t const header_bytes = has_adaptation ? 5 + bytes[4] : 4;
    is_discontinuous = header_bytes > 5 && (bytes[5] & 0x80) != 0;
    is_padded = has_adaptation && (header_bytes == 5 || bytes[5] == 0);
    if ((bytes[3] & 0x10) != 0 && header_bytes < packet_bytes)
      payload = bytes.subspan(header_bytes);
  }

  /// The length of the PES packet that starts here; 0 if that is not stated.
  [[nodiscard]] std::int64_t unit_bytes() const {
    constexpr int prefix_bytes = 6;
    auto const& at = payload;
    if (at.size() < prefix_bytes || at[0] != 0 || at[1] != 0 || at[2] != 1) return 0;
    int const length = at[4] << 8 | at[5];
    return length == 0 ? 0 : prefix_bytes + length;
  }

  /// By a receiver that could not correct its errors.
  bool is_flagged;
  bool starts_unit;
  int stream;
  int counter;
  bool is_discontinuous;
  /// As the last of a PES packet nearly always is.
  bool is_padded;
  std::span<std::uint8_t const> payload;
};

class transport_stream_check final : public element_walk {
 public:
  explicit transport_stream_check(checked_video subject) : element_walk{subject} {
    av_opt_get_int(container().priv_data, "ts_packetsize", 0, &spacing_);
  }

  void add(AVPacket& packet) override {
    packet.flags &= ~AV_PKT_FLAG_CORRUPT;
    if (!is_video(packet)) return;
    is_at_doubtful_join_ = false;
    // A frame's position is that of its first packet, and may lie before that packet's time code.
    if (packet.pos >= 0) walk_to(packet.pos + spacing_ - packet_bytes);
  }

  void finish() override {
    walk_to(nowhere - 1);
    // Blu-ray puts 4 bytes before each packet, and DVB may put 16 after it.
    auto const after = spacing_ == packet_bytes + 4 ? packet_bytes : spacing_;
    if ((file().size() - last_packet_ - after) % spacing_ != 0) file().fail_cut_short();
    if (std::ranges::max(bytes_to_come_) > 0) file().fail_cut_short();
  }

  [[nodiscard]] bool is_at_doubtful_join() const override { return is_at_doubtful_join_; }

 private:
  std::uint64_t step(byte_reader& in) override {
    auto const start = in.position();
    if (in.peek() != sync_byte || (!is_in_step_ && !is_followed_by_packet(start))) {
      is_in_step_ = false;
      return start + 1;
    }
    if (!std::exchange(is_in_step_, true) && last_was_video_) fail_lost();
    ts_packet const packet{
        std::span<std::uint8_t const, packet_bytes>{in.take(packet_bytes), packet_bytes}};
    last_packet_ = start;
    last_was_video_ = packet.stream == video().id;
    if (!packet.payload.empty()) follow(packet);
    return start + spacing_;
  }

  [[nodiscard]] bool is_followed_by_packet(std::uint64_t start) const {
    return file().holds(start + spacing_, "G") && file().holds(start + 2 * spacing_, "G");
  }

  void follow(ts_packet const& packet) {
    constexpr int program_table = 0;
    if (packet.stream == program_table) tables_restarted_ |= is_first_count(packet.counter);
    auto& to_come = bytes_to_come_[packet.stream];
    if (last_was_video_) follow_video(packet, to_come > 0);
    if (packet.starts_unit) to_come = packet.unit_bytes();
    to_come -= std::ssize(packet.payload);
  }

  void follow_video(ts_packet const& packet, bool is_unit_open) {
    if (packet.is_flagged || (packet.starts_unit && is_unit_open)) fail_lost();
    if (counter_ >= 0 && packet.counter != (counter_ + 1) % 16 && !packet.is_discontinuous) {
      // A segment opens with its tables and then a frame, and numbers them all anew.
      if (!tables_restarted_ || !packet.starts_unit || !is_first_count(packet.counter)) fail_lost();
      is_at_doubtful_join_ = !was_padded_;
    }
    // What comes before the first whole frame is of no use in any case.
    if (counter_ >= 0 || packet.starts_unit) counter_ = packet.counter;
    was_padded_ = packet.is_padded;
    tables_restarted_ = false;
  }

  /// Writers start at either.
  static bool is_first_count(int counter) { return counter <= 1; }

  [[noreturn]] void fail_lost() const { fail_damaged("a packet of the video is lost"); }

  std::int64_t spacing_ = packet_bytes;
  std::uint64_t last_packet_ = 0;
  bool is_in_step_ = false;
  bool last_was_video_ = false;
  /// For each stream, what its PES packet still lacks, if that is over 0.
  std::array<std::int64_t, 1 << 13> bytes_to_come_{};
  /// These three are about the video's latest packet, and what came since.
  int counter_ = -1;
  bool was_padded_ = false;
  bool tables_restarted_ = false;
  bool is_at_doubtful_join_ = false;
};

}  // namespace

std::unique_ptr<container_check> check_transport_stream(checked_video subject) {
  return std::make_unique<transport_stream_check>(subject);
}

}  // namespace pxcmp::io::video
