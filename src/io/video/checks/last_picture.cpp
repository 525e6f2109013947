#include "io/video/checks/last_picture.hpp"

#include <algorithm>
#include <numeric>

extern "C" {
#include <libavutil/imgutils.h>
}

#include "io/gops.hpp"

namespace pxcmp::io::video {
namespace {

void append_samples(std::vector<std::uint8_t>& samples, AVFrame const& picture) {
  auto const format = static_cast<AVPixelFormat>(picture.format);
  int const bytes = std::max(av_image_get_buffer_size(format, picture.width, picture.height, 1), 0);
  samples.resize(samples.size() + bytes);
  av_image_copy_to_buffer(samples.data() + samples.size() - bytes, bytes, picture.data,
                          picture.linesize, format, picture.width, picture.height, 1);
}

/// Whatever a new decoder makes of the packets, and where it fails. Its errors go to no log.
std::vector<std::uint8_t> samples_of(AVCodecID id, std::initializer_list<std::string> packets) {
  auto const codec = ffmpeg::own(avcodec_alloc_context3(avcodec_find_decoder(id)));
  codec->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
  codec->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
  codec->skip_loop_filter = AVDISCARD_ALL;
  std::vector<std::uint8_t> samples;
  if (avcodec_open2(codec.get(), nullptr, nullptr) < 0) return samples;
  auto const picture = ffmpeg::own(av_frame_alloc());
  auto const decode = [&](AVPacket const* packet) {
    samples.push_back(avcodec_send_packet(codec.get(), packet) < 0 ? 1 : 0);
    while (avcodec_receive_frame(codec.get(), picture.get()) >= 0) {
      append_samples(samples, *picture);
      samples.push_back(picture->decode_error_flags != 0 ? 1 : 0);
    }
  };
  for (auto const& bytes : packets) {
    decode(ffmpeg::packet_of(std::as_bytes(std::span{bytes})).get());
  }
  decode(nullptr);
  return samples;
}

}  // namespace

void last_picture::add(AVPacket const& packet) {
  last_packet_.assign(reinterpret_cast<char const*>(packet.data), packet.size);
  if (first_packet_.empty()) first_packet_ = last_packet_;
  try {
    for (auto const& unit : syntax_.units_of(packet)) {
      ends_in_slice_ = is_slice(unit.kind);
      if (unit.kind != nal_kind::parameter_set) continue;
      std::string set;
      append_unit(set, unit.bytes);
      std::erase(parameter_sets_, set);
      parameter_sets_.push_back(std::move(set));
    }
    is_malformed_ = false;
  } catch (cannot_split const&) {
    is_malformed_ = true;
  }
}

bool last_picture::is_cut() const {
  if (is_malformed_ || !ends_in_slice_) return is_malformed_;
  auto const last =
      std::accumulate(parameter_sets_.begin(), parameter_sets_.end(), std::string{}) + last_packet_;
  auto const samples_with = [&](char filler) {
    constexpr std::size_t filler_bytes = 64;
    return samples_of(codec_, {first_packet_, last + std::string(filler_bytes, filler)});
  };
  // In arithmetic coding, every ending lies between all zeros and all ones. Those two often decode
  // to plain motion, which a mixture seldom does.
  auto const with_zeros = samples_with('\0');
  return with_zeros != samples_with('\xff') || with_zeros != samples_with('\x5a');
}

}  // namespace pxcmp::io::video
