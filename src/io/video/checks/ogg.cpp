// Ogg is a row of pages, as RFC 3533 defines them. FFmpeg drops one whose checksum fails.

#include <numeric>
#include <optional>
#include <string>

extern "C" {
#include <libavutil/bswap.h>
#include <libavutil/crc.h>
}

#include "io/video/checks/container_check.hpp"

namespace pxcmp::io::video {
namespace {

class ogg_check final : public element_walk {
 public:
  using element_walk::element_walk;

  void finish() override {
    element_walk::finish();
    if (!ended_stream_) file().fail_cut_short();
  }

 private:
  std::uint64_t step(byte_reader& in) override {
    constexpr int first_page = 2;
    constexpr int last_page = 4;
    constexpr std::size_t header_bytes = 27;
    constexpr std::size_t checksum_at = 22;
    if (ended_stream_ && !in.next_is("OggS")) return nowhere;
    std::string page{in.text(header_bytes)};
    if (!page.starts_with("OggS")) fail_damaged("an Ogg page is malformed");
    std::size_t const segments = static_cast<std::uint8_t>(page.back());
    auto const* const lengths = in.take(segments);
    page.append(lengths, lengths + segments);
    auto const body = in.text(std::accumulate(lengths, lengths + segments, std::size_t{0}));
    page += body;

    auto const stream = number_at(page, 14);
    if ((page[5] & first_page) == 0) {
      has_data_ = true;
    } else if (has_data_) {
      fail_second_file();
    } else if (!video_stream_ && (body.starts_with("\x80theora") || body.starts_with("OVP80"))) {
      video_stream_ = stream;
    }
    ended_stream_ = (page[5] & last_page) != 0;
    auto const checksum = number_at(page, checksum_at);
    page.replace(checksum_at, 4, 4, '\0');
    auto const* const bytes = reinterpret_cast<std::uint8_t const*>(page.data());
    bool const is_whole =
        av_bswap32(av_crc(av_crc_get_table(AV_CRC_32_IEEE), 0, bytes, page.size())) == checksum;
    if (stream == video_stream_) {
      auto const number = number_at(page, 18);
      // A recording that joins a broadcast has its headers, and then pages from far on.
      bool const follows = number == last_number_ + 1 || !has_frames_;
      if (!is_whole || !follows) fail_damaged("a page of the video is lost");
      last_number_ = number;
      has_frames_ |= number_at(page, 6) != 0 && number_at(page, 6) != UINT32_MAX;
    } else if (!is_whole && ended_stream_) {
      fail_damaged("an Ogg page is malformed");
    }
    return in.position();
  }

  static std::uint32_t number_at(std::string const& page, std::size_t offset) {
    std::uint32_t number = 0;
    std::memcpy(&number, page.data() + offset, sizeof number);
    return number;
  }

  std::optional<std::uint32_t> video_stream_;
  std::uint32_t last_number_ = 0;
  /// Past the pages that open streams, and past those that hold the video's headers.
  bool has_data_ = false;
  bool has_frames_ = false;
  /// By the latest page.
  bool ended_stream_ = false;
};

}  // namespace

std::unique_ptr<container_check> check_ogg(checked_video subject) {
  return std::make_unique<ogg_check>(subject);
}

}  // namespace pxcmp::io::video
