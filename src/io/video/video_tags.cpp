#include "io/video/video_tags.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/display.h>
}

namespace pxcmp::io::video {
namespace {

using display_matrix = std::array<std::int32_t, 9>;

std::span<std::byte const> side_data(AVStream const& stream, AVPacketSideDataType type) {
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)
  auto const& coded = *stream.codecpar;
  std::span const all(coded.coded_side_data, coded.nb_coded_side_data);
#else
  std::span const all(stream.side_data, stream.nb_side_data);
#endif
  auto const found = std::ranges::find(all, type, &AVPacketSideData::type);
  if (found == all.end()) return {};
  return std::as_bytes(std::span{found->data, found->size});
}

std::optional<double> positive(AVRational ratio) {
  return ratio.num > 0 && ratio.den > 0 ? std::optional{av_q2d(ratio)} : std::nullopt;
}

/// H.273 keeps 0 and 3 in reserve.
int stated_or(int number, int otherwise) {
  return number == 0 || number == 3 || number == colour_space_tags::unstated ? otherwise : number;
}

std::optional<bool> is_full(AVColorRange range) {
  if (range == AVCOL_RANGE_UNSPECIFIED) return std::nullopt;
  return range == AVCOL_RANGE_JPEG;
}

/// FFmpeg's index of an MP4 file leaves out or flags the frames that its edit list does not show.
std::int64_t count_hidden_frames(AVStream& stream) {
  auto hidden = stream.nb_frames;
  for (int i = 0; i < avformat_index_get_entries_count(&stream); ++i) {
    if ((avformat_index_get_entry(&stream, i)->flags & AVINDEX_DISCARD_FRAME) == 0) --hidden;
  }
  return hidden;
}

display_turn turn_of(display_matrix const& matrix) {
  // A stored pixel at (x, y) is shown at (ax + cy, bx + dy).
  double const a = matrix[0];
  double const b = matrix[1];
  double const c = matrix[3];
  double const d = matrix[4];
  bool const swaps = std::abs(b) > std::abs(a);
  bool const reverses_x = (swaps ? b : a) < 0;
  bool const reverses_y = (swaps ? c : d) < 0;
  constexpr int orientations[2][2][2] = {{{1, 4}, {2, 3}}, {{5, 6}, {8, 7}}};
  double const degrees = std::atan2(b, a) * 180 / std::numbers::pi;
  return {orientations[swaps][reverses_x][reverses_y],
          static_cast<int>(std::lround(std::remainder(degrees, 90)))};
}

/// From the message "display orientation" of H.264 and HEVC, which mirrors first and then turns.
std::optional<display_matrix> matrix_in(AVPacket const& packet, nal_syntax const& syntax) {
  constexpr int display_orientation = 47;
  auto const message = syntax.find_message(packet, display_orientation);
  if (message.size() < 3) return std::nullopt;
  std::uint32_t bits = 0;
  for (unsigned char const byte : message.substr(0, 3)) bits = bits << 8 | byte;
  bool const is_cancelled = (bits >> 23) != 0;
  if (is_cancelled) return std::nullopt;
  int const mirrors_x = static_cast<int>(bits >> 22 & 1);
  int const mirrors_y = static_cast<int>(bits >> 21 & 1);
  double const anticlockwise = (bits >> 5 & 0xffff) * 360.0 / 0x10000;
  display_matrix matrix{};
  av_display_rotation_set(matrix.data(), mirrors_x == mirrors_y ? -anticlockwise : anticlockwise);
  av_display_matrix_flip(matrix.data(), mirrors_x, mirrors_y);
  return matrix;
}

}  // namespace

frame_tags container_tags(packet_reader const& packets) {
  auto& stream = packets.stream();
  auto const& coded = *stream.codecpar;
  auto const container = packets.kind().demuxer;
  frame_tags tags;
  tags.colour.set_profile(side_data(stream, AV_PKT_DATA_ICC_PROFILE));
  tags.colour.primaries = stated_or(coded.color_primaries, colour_space_tags::unstated);
  tags.colour.transfer = stated_or(coded.color_trc, colour_space_tags::unstated);
  tags.colour.could_be_stated =
      container == "mov" || container == "matroska" || container == "mxf" ||
      av_match_name(avcodec_get_name(coded.codec_id), "h264,hevc,av1,mpeg2video,prores") != 0;
  tags.full_range = is_full(coded.color_range);
  tags.pixel_aspect = positive(stream.sample_aspect_ratio);
  if (packets.has_timestamps()) tags.frame_rate = positive(stream.avg_frame_rate);
  tags.has_sound = packets.has_sound();
  if (auto const hidden = container == "mov" ? count_hidden_frames(stream) : 0; hidden > 0) {
    tags.remarks = fmt::format("an edit list hides {} frame{}", hidden, hidden == 1 ? "" : "s");
  }
  return tags;
}

void set_tags(frame_header& header, AVFrame const& picture, frame_tags const& container,
              AVCodecParameters const& coded) {
  auto& tags = header.tags = container;
  if (auto const* const profile = av_frame_get_side_data(&picture, AV_FRAME_DATA_ICC_PROFILE)) {
    tags.colour.set_profile(std::as_bytes(std::span{profile->data, profile->size}));
  }
  tags.colour.primaries = stated_or(picture.color_primaries, tags.colour.primaries);
  tags.colour.transfer = stated_or(picture.color_trc, tags.colour.transfer);
  // Here players let the container overrule the codec.
  if (!tags.pixel_aspect) tags.pixel_aspect = positive(picture.sample_aspect_ratio);
  if (auto const full = is_full(picture.color_range)) tags.full_range = full;
  if (header.layout.model == colour_model::rgb && tags.full_range != false) tags.full_range.reset();
  if (header.layout.model != colour_model::yuv) return;
  if (header.yuv.full_range) tags.full_range = true;
  // H.264 and HEVC define a missing flag as limited range, but FFmpeg reports that only for HEVC.
  if (!tags.full_range && coded.codec_id == AV_CODEC_ID_H264) tags.full_range = false;
  header.yuv.full_range = tags.full_range.value_or(false);
  if (header.yuv.matrix == AVCOL_SPC_UNSPECIFIED) header.yuv.matrix = coded.color_space;
}

display_turn turn_of(packet_reader& packets) {
  if (auto const& syntax = packets.syntax()) {
    auto const* const first = packets.peek();
    auto const matrix = first != nullptr ? matrix_in(*first, *syntax) : std::nullopt;
    if (matrix) return turn_of(*matrix);
  }
  auto const bytes = side_data(packets.stream(), AV_PKT_DATA_DISPLAYMATRIX);
  display_matrix matrix{};
  if (bytes.size() < sizeof matrix) return {};
  std::memcpy(matrix.data(), bytes.data(), sizeof matrix);
  return turn_of(matrix);
}

}  // namespace pxcmp::io::video
