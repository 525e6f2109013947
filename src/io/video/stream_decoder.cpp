#include "io/video/stream_decoder.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <string>
#include <utility>

#include "io/ffmpeg/failure.hpp"
#include "io/ffmpeg/frames.hpp"
#include "io/video/checks/frame_marks.hpp"
#include "io/video/video_tags.hpp"

namespace pxcmp::io::video {
namespace {

/// FFmpeg's own limit, past which it gains nothing.
constexpr int max_threads = 16;

/// FFmpeg's own VP8 and VP9 decoders drop WebM's alpha.
AVCodec const* choose_codec(AVStream const& stream, input_file const& file) {
  if (!has_webm_alpha(stream)) return nullptr;
  auto const id = stream.codecpar->codec_id;
  auto const* codec = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
  if (codec == nullptr) file.fail("has alpha, which the installed FFmpeg needs libvpx to decode");
  return codec;
}

/// FFmpeg copies a packet's metadata to each frame that it allocates while decoding that packet.
constexpr char const* number_key = "packet";

handle<AVPacket> numbered(AVPacket const& packet, std::int64_t number) {
  auto copy = ffmpeg::own(av_packet_clone(&packet));
  auto const entry = std::string{number_key} + '\0' + std::to_string(number) + '\0';
  auto* const room =
      av_packet_new_side_data(copy.get(), AV_PKT_DATA_STRINGS_METADATA, entry.size());
  if (room == nullptr) throw std::bad_alloc{};
  std::ranges::copy(entry, room);
  return copy;
}

}  // namespace

stream_facts::stream_facts(packet_reader const& packets)
    : request{packets.request()},
      coded{ffmpeg::own(avcodec_parameters_alloc())},
      codec{choose_codec(packets.stream(), *request.file)},
      may_be_live{packets.may_be_live()},
      syntax{packets.syntax()},
      tags{container_tags(packets)} {
  if (avcodec_parameters_copy(coded.get(), packets.stream().codecpar) < 0) throw std::bad_alloc{};
}

stream_decoder::stream_decoder(stream_facts const& stream, int threads)
    : stream_{stream}, decoder_{*stream.coded, *stream.request.file, stream.codec} {
  auto& codec = decoder_.context();
  codec.thread_count = std::min(threads, max_threads);
  // Threads that work on several frames would hold a live stream's latest ones back.
  if (stream.may_be_live) codec.thread_type = FF_THREAD_SLICE;
  // The exact limit is checked on each frame. This one leaves room for a codec's padding.
  constexpr std::int64_t padding = 1 << 16;
  codec.max_pixels =
      std::min<std::int64_t>(stream_.request.options.max_pixels, INT_MAX / 2 - padding) * 2 +
      padding;
  // Otherwise a crop on the left is rounded down.
  codec.flags |= AV_CODEC_FLAG_UNALIGNED;
  if (has_nal_units(codec.codec_id)) {
    // Otherwise the delay for reordering is guessed, and a wrong guess drops frames.
    codec.strict_std_compliance = FF_COMPLIANCE_STRICT;
    // In these codecs, film grain is a hint to the player and no part of the picture.
    codec.export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
    for (auto const& set : stream.syntax->declared_sets()) {
      may_skip_frames_ |= stream.syntax->may_skip_frames(set);
    }
  }
  if (codec.codec_id == AV_CODEC_ID_H264) {
    // Otherwise it stops at a malformed caption, or when video that was cut at an open GOP releases
    // pictures that it never had. Marks show what it could not decode.
    codec.err_recognition &= ~AV_EF_EXPLODE;
    // With threads for its slices, rows are finished in any order.
    codec.thread_type &= ~FF_THREAD_SLICE;
  }
  if (codec.codec_id == AV_CODEC_ID_MPEG4 && codec.thread_count > 1 && !stream.may_be_live) {
    // This decoder returns a frame together with its error, and FFmpeg 5's threads abort on that.
    codec.err_recognition &= ~AV_EF_EXPLODE;
  }
  if (!needs_marks(codec.codec_id)) {
    decoder_.open();
    return;
  }
  prepare_for_marks(codec);
  decoder_.open([this](AVFrame& picture) { prepare(picture); });
}

void stream_decoder::send(AVPacket const* packet) {
  ++packets_sent_;
  bool const is_watched = packet != nullptr && needs_references(*packet);
  try {
    decoder_.send(is_watched ? numbered(*packet, packets_sent_).get() : packet);
  } catch (file_error const&) {
    // FFmpeg takes a frame past `max_pixels` for bad data.
    extent const size{context().width, context().height};
    if (size.pixels() > 0) stream_.request.check_size(size);
    throw;
  }
}

handle<AVFrame> stream_decoder::receive() {
  while (auto picture = decoder_.receive()) {
    if (!needs_marks(context().codec_id)) return picture;
    if (is_incomplete(*picture)) fail_damaged("part of a frame is lost");
    if (lacks_reference_) fail_damaged("a frame is lost");
    if (picture->opaque == this) continue;
    if (av_frame_apply_cropping(picture.get(), AV_FRAME_CROP_UNALIGNED) < 0) {
      fail_damaged("a frame is cropped to nothing");
    }
    return picture;
  }
  return nullptr;
}

bool stream_decoder::needs_references(AVPacket const& packet) {
  if (!stream_.syntax) return false;
  auto const units = stream_.syntax->sound_units_of(packet);
  for (auto const& unit : units) {
    if (unit.kind != nal_kind::parameter_set) continue;
    may_skip_frames_ |= stream_.syntax->may_skip_frames(unit.bytes);
  }
  bool const may_start_video = packets_sent_ == 1 || (packet.flags & AV_PKT_FLAG_KEY) != 0 ||
                               std::ranges::any_of(units, &nal_unit::is_intra);
  return !may_skip_frames_ && !may_start_video &&
         std::ranges::count_if(units, &nal_unit::starts_picture) == 1;
}

void stream_decoder::prepare(AVFrame& picture) {
  mark_blocks(stream_.coded->codec_id, picture);
  // FFmpeg would drop a frame that an edit list hides unchecked, though others refer to it.
  if ((picture.flags & AV_FRAME_FLAG_DISCARD) != 0) picture.opaque = this;
  picture.flags &= ~AV_FRAME_FLAG_DISCARD;
  // A second frame for one packet is a stand-in for a reference that is missing.
  if (auto const* const entry = av_dict_get(picture.metadata, number_key, nullptr, 0)) {
    auto const number = std::strtoll(entry->value, nullptr, 10);
    if (latest_number_.exchange(number) == number) lacks_reference_ = true;
  }
}

void stream_decoder::fail_damaged(char const* what) const {
  ffmpeg::fail_damaged(*stream_.request.file, what);
}

frame stream_decoder::frame_of(handle<AVFrame> picture) const {
  stream_.request.check_size({picture->width, picture->height});
  auto const tags = ffmpeg::own(av_frame_clone(picture.get()));
  auto result = ffmpeg::to_frame(std::move(picture), *stream_.request.file);
  set_tags(result.header, *tags, stream_.tags, *stream_.coded);
  // Beside this frame, the decoder holds those that it refers to or reorders, and one a thread.
  auto const& codec = context();
  auto const size = result.header.size;
  auto const bytes = packed_bytes(result.header.layout, size.width, 0, size.height) *
                     (codec.refs + codec.has_b_frames + codec.thread_count + 1);
  stream_.request.announce_memory(size, static_cast<std::int64_t>(bytes) / size.pixels() + 1);
  return result;
}

}  // namespace pxcmp::io::video
