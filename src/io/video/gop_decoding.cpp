#include "io/video/gop_decoding.hpp"

#include <algorithm>
#include <utility>

namespace pxcmp::io::video {
namespace {

bool same_side_data(AVPacketSideData const& a, AVPacketSideData const& b) {
  return a.type == b.type && std::equal(a.data, a.data + a.size, b.data, b.data + b.size);
}

bool same_picture(coded_picture const& one, coded_picture const& other) {
  auto const& a = *one.packet;
  auto const& b = *other.packet;
  bool const may_be_cut = ((a.flags | b.flags) & AV_PKT_FLAG_CORRUPT) != 0;
  return !may_be_cut && one.is_shown == other.is_shown &&
         std::equal(a.data, a.data + a.size, b.data, b.data + b.size) &&
         std::equal(a.side_data, a.side_data + a.side_data_elems, b.side_data,
                    b.side_data + b.side_data_elems, same_side_data);
}

/// A container's own tags can give the same samples other colours.
bool same_coding(stream_coding const& a, stream_coding const& b) {
  return a.stream.coded->codec_id == b.stream.coded->codec_id &&
         a.parameter_sets == b.parameter_sets && a.header.size == b.header.size &&
         a.header.layout == b.header.layout && a.header.yuv.matrix == b.header.yuv.matrix &&
         a.header.yuv.full_range == b.header.yuv.full_range;
}

/// With `stamp` for its time, and with no flag that would have the decoder drop its frame.
void send_as(stream_decoder& decoder, AVPacket const& packet, std::int64_t stamp) {
  auto const copy = ffmpeg::own(av_packet_clone(&packet));
  copy->flags &= ~(AV_PKT_FLAG_DISCARD | AV_PKT_FLAG_CORRUPT);
  copy->pts = stamp;
  decoder.send(copy.get());
}

class cpu_decoder final : public checked_decoder {
 public:
  cpu_decoder(stream_coding const& coding, int threads) : decoder_{coding.stream, threads} {
    // The first packet may hold the parameter sets, and the name of an encoder whose faults FFmpeg
    // then makes up for.
    static_cast<void>(decode_keyframe(decoder_, *coding.first_packet));
  }

 private:
  void reset() override { avcodec_flush_buffers(&decoder_.context()); }

  void send(AVPacket const& packet, std::size_t position) override {
    send_as(decoder_, packet, static_cast<std::int64_t>(position));
  }

  void send_end() override { decoder_.send(nullptr); }

  std::optional<frame> receive(std::size_t position) override {
    auto picture = decoder_.receive();
    if (!picture) return std::nullopt;
    if (picture->pts != static_cast<std::int64_t>(position)) {
      throw cannot_split{"frames came in an unexpected order"};
    }
    return decoder_.frame_of(std::move(picture));
  }

  stream_decoder decoder_;
};

}  // namespace

bool coded_gop::equals(gop const& other) const {
  auto const& twin = static_cast<coded_gop const&>(other);
  return is_closed == twin.is_closed && same_coding(*coding, *twin.coding) &&
         std::equal(pictures.begin(), pictures.end(), twin.pictures.begin(), twin.pictures.end(),
                    same_picture);
}

void checked_decoder::start(gop const& next) {
  gop_ = &static_cast<coded_gop const&>(next);
  sent_ = received_ = 0;
  reset();
}

std::optional<frame> checked_decoder::next() {
  auto const count = gop_->pictures.size();
  while (true) {
    auto const position = received_ < count ? gop_->output_order[received_] : count;
    if (auto image = receive(position)) {
      if (++received_ > count) break;
      auto const& picture = gop_->pictures[position];
      image->header.time = picture.time;
      if (picture.is_shown) return image;
    } else if (sent_ < count) {
      send(*gop_->pictures[sent_].packet, sent_);
      ++sent_;
    } else if (sent_++ == count) {
      send_end();
    } else {
      break;
    }
  }
  if (received_ != count) throw cannot_split{"a GOP does not give one frame for each packet"};
  return std::nullopt;
}

std::unique_ptr<gop_decoder> make_cpu_decoder(stream_coding const& coding, int threads) {
  return std::make_unique<cpu_decoder>(coding, threads);
}

handle<AVFrame> decode_keyframe(stream_decoder& decoder, AVPacket const& packet) {
  send_as(decoder, packet, 0);
  auto picture = decoder.receive();
  decoder.send(nullptr);
  if (!picture) picture = decoder.receive();
  if (!picture) throw cannot_split{"the first packet gives no frame"};
  return picture;
}

}  // namespace pxcmp::io::video
