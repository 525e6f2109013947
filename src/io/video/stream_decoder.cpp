#include "io/video/stream_decoder.hpp"

#include <algorithm>
#include <climits>
#include <string_view>
#include <utility>

#include "io/ffmpeg/frames.hpp"
#include "io/video/nal_units.hpp"

namespace pxcmp::io::video {
namespace {

/// FFmpeg's own limit, past which it gains nothing.
constexpr int max_threads = 16;

/// FFmpeg's own VP8 and VP9 decoders drop WebM's alpha.
AVCodec const* choose_codec(AVStream const& stream, input_file const& file) {
  auto const id = stream.codecpar->codec_id;
  auto const* const alpha = av_dict_get(stream.metadata, "alpha_mode", nullptr, 0);
  if ((id != AV_CODEC_ID_VP8 && id != AV_CODEC_ID_VP9) || alpha == nullptr ||
      std::string_view{alpha->value} == "0") {
    return nullptr;
  }
  auto const* codec = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
  if (codec == nullptr) file.fail("has alpha, which the installed FFmpeg needs libvpx to decode");
  return codec;
}

std::string colour_tags_of(AVFrame const& picture, frame_header const& header) {
  std::string tags;
  auto const add = [&tags](char const* kind, char const* name) {
    if (name != nullptr && std::string_view{name} != "unknown") {
      tags.append(kind).append(name) += ';';
    }
  };
  add("primaries ", av_color_primaries_name(picture.color_primaries));
  add("transfer ", av_color_transfer_name(picture.color_trc));
  if (header.layout.model == colour_model::yuv) {
    add("matrix ", av_color_space_name(picture.colorspace));
    add("range ", header.yuv.full_range ? "full" : nullptr);
  }
  return tags;
}

}  // namespace

stream_facts::stream_facts(packet_reader const& packets)
    : request{packets.request()},
      coded{ffmpeg::own(avcodec_parameters_alloc())},
      codec{choose_codec(packets.stream(), *request.file)},
      may_be_live{packets.may_be_live()} {
  if (avcodec_parameters_copy(coded.get(), packets.stream().codecpar) < 0) throw std::bad_alloc{};
}

stream_decoder::stream_decoder(stream_facts const& stream, int threads)
    : request_{stream.request}, log_{*request_.file}, decoder_{*stream.coded, log_, stream.codec} {
  auto& codec = decoder_.context();
  codec.thread_count = std::min(threads, max_threads);
  // Threads that work on several frames would hold a live stream's latest ones back.
  if (stream.may_be_live) codec.thread_type = FF_THREAD_SLICE;
  // The exact limit is checked on each frame. This one leaves room for a codec's padding.
  constexpr std::int64_t padding = 1 << 16;
  codec.max_pixels =
      std::min<std::int64_t>(request_.options.max_pixels, INT_MAX / 2 - padding) * 2 + padding;
  // Otherwise a crop on the left is rounded down.
  codec.flags |= AV_CODEC_FLAG_UNALIGNED;
  if (has_nal_units(codec.codec_id)) {
    // Otherwise the delay for reordering is guessed, and a wrong guess drops frames.
    codec.strict_std_compliance = FF_COMPLIANCE_STRICT;
    // In these codecs, film grain is a hint to the player and no part of the picture.
    codec.export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
  }
  if (codec.codec_id == AV_CODEC_ID_H264) {
    // Video that was cut at an open GOP begins by releasing pictures that it never had. This
    // decoder logs all damage, so it need not stop at any.
    log_.tolerate("mmco: unref short failure");
    codec.err_recognition &= ~AV_EF_EXPLODE;
    // With threads for its slices, it does not look for missing ones.
    codec.thread_type &= ~FF_THREAD_SLICE;
  }
  decoder_.open();
}

void stream_decoder::send(AVPacket const* packet) {
  // Past the most pictures that a decoder refers to, and that its threads lag behind.
  constexpr int opening_packets = 64;
  if (++packets_sent_ == opening_packets) log_.tolerate({});
  decoder_.send(packet);
}

frame stream_decoder::frame_of(handle<AVFrame> picture) const {
  request_.check_size({picture->width, picture->height});
  AVFrame const tags = *picture;
  auto result = ffmpeg::to_frame(std::move(picture), *request_.file);
  result.header.colour_tags = colour_tags_of(tags, result.header);
  // Beside this frame, the decoder holds those that it refers to or reorders, and one a thread.
  auto const& codec = context();
  auto const size = result.header.size;
  auto const bytes = packed_bytes(result.header.layout, size.width, 0, size.height) *
                     (codec.refs + codec.has_b_frames + codec.thread_count + 1);
  request_.announce_memory(size, static_cast<std::int64_t>(bytes) / size.pixels() + 1);
  return result;
}

}  // namespace pxcmp::io::video
