#include "io/video/checks/codec_check.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

extern "C" {
#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>
}

#include "io/gops.hpp"

namespace pxcmp::io::video {
namespace {

using namespace std::string_view_literals;

void check_is_listed(input_file const& file, container const& kind,
                     AVCodecParameters const& coded) {
  std::string_view name = avcodec_get_name(coded.codec_id);
  if (std::ranges::count(codecs, name) > 0 || kind.demuxer == "gif") return;
  std::array<char, AV_FOURCC_MAX_STRING_SIZE> tag{};
  if (coded.codec_id == AV_CODEC_ID_NONE) name = av_fourcc_make_string(tag.data(), coded.codec_tag);
  file.fail(fmt::format("unsupported video codec: {}", name));
}

bool is_mpeg(AVCodecID id) { return id == AV_CODEC_ID_MPEG1VIDEO || id == AV_CODEC_ID_MPEG2VIDEO; }

bool has_zero_crc(std::uint8_t const* bytes, int size) {
  return av_crc(av_crc_get_table(AV_CRC_32_IEEE), 0, bytes, size) == 0;
}

/// From version 3 on (RFC 9043), FFV1's header ends with a checksum, and each slice with its length
/// and perhaps one too. Each brings the CRC to 0. FFmpeg hides a failure behind the frame before.
bool fails_ffv1_checksum(AVCodecParameters const& coded, AVPacket const& packet) {
  constexpr int length_bytes = 3;
  if (coded.extradata_size == 0 || !has_zero_crc(coded.extradata, coded.extradata_size)) {
    return false;
  }
  int end = packet.size;
  while (end >= length_bytes) {
    end -= length_bytes + static_cast<int>(AV_RB24(packet.data + end - length_bytes));
  }
  bool const has_lengths_only = end == 0;
  return !has_lengths_only && !has_zero_crc(packet.data, packet.size);
}

/// Whether the codec's own header says so. A container's flags may be wrong.
bool is_predicted(AVCodecParameters const& coded, AVPacket const& packet) {
  ffmpeg::handle<AVCodecParserContext> const parser{av_parser_init(coded.codec_id)};
  if (!parser) return false;
  auto const codec = ffmpeg::own(avcodec_alloc_context3(nullptr));
  if (avcodec_parameters_to_context(codec.get(), &coded) < 0) throw std::bad_alloc{};
  parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
  std::uint8_t* out = nullptr;
  int out_size = 0;
  av_parser_parse2(parser.get(), codec.get(), &out, &out_size, packet.data, packet.size, 0, 0, 0);
  return parser->pict_type == AV_PICTURE_TYPE_P || parser->pict_type == AV_PICTURE_TYPE_B;
}

/// MPEG-1 and MPEG-2 can be decoded from a sequence header on. Returns whether there is one.
bool skip_to_sequence_header(AVPacket& packet) {
  std::string_view const bytes{reinterpret_cast<char const*>(packet.data),
                               static_cast<std::size_t>(packet.size)};
  auto const start = bytes.find("\0\0\1\xb3"sv);
  if (start == bytes.npos) return false;
  packet.data += start;
  packet.size -= static_cast<int>(start);
  return true;
}

/// Whether MPEG-1 or MPEG-2 stops in the headers before a picture, which FFmpeg passes over.
bool ends_in_headers(AVPacket const& packet) {
  constexpr int last_slice = 0xaf;
  constexpr int sequence_end = 0xb7;
  std::string_view const bytes{reinterpret_cast<char const*>(packet.data),
                               static_cast<std::size_t>(packet.size)};
  auto const at = bytes.rfind("\0\0\1"sv);
  if (at == bytes.npos) return false;
  int const code = at + 3 < bytes.size() ? packet.data[at + 3] : 0;
  return code == 0 || (code > last_slice && code != sequence_end);
}

}  // namespace

codec_check::codec_check(input_file const& file, container const& kind, AVStream const& stream)
    : file_{file}, kind_{kind}, stream_{stream}, codec_{stream.codecpar->codec_id} {
  check_is_listed(file, kind, *stream.codecpar);
  if (!has_nal_units(codec_)) return;
  try {
    syntax_.emplace(*stream.codecpar);
  } catch (cannot_split const&) {
    file.fail("damaged: the codec's settings are malformed");
  }
  if (!kind.has_packet_lengths) last_picture_.emplace(codec_);
}

bool codec_check::add(AVPacket& packet) {
  auto const& coded = *stream_.codecpar;
  // FFmpeg's parser learns only from the packets whether it is MPEG-1 or MPEG-2.
  if (coded.codec_id != codec_ && !(is_mpeg(coded.codec_id) && is_mpeg(codec_))) {
    file_.fail("unsupported: its codec changes midway");
  }
  check_side_data(packet);
  if (codec_ == AV_CODEC_ID_FFV1 && fails_ffv1_checksum(coded, packet)) {
    file_.fail("damaged: a frame's checksum is wrong");
  }
  auto const units = syntax_ ? syntax_->sound_units_of(packet) : std::vector<nal_unit>{};
  for (auto const& unit : units) {
    if (unit.kind != nal_kind::unread_layer) continue;
    file_.fail(
        fmt::format("unsupported: its {} has more than one layer, such as alpha or a second "
                    "view, and only the first could be read",
                    codec_ == AV_CODEC_ID_HEVC ? "HEVC" : "H.264"));
  }
  has_started_ = has_started_ || can_start_at(packet, units);
  if (has_started_ && last_picture_) last_picture_->add(packet);
  ends_in_headers_ = is_mpeg(codec_) && !kind_.has_packet_lengths && ends_in_headers(packet);
  return has_started_;
}

void codec_check::check_latest_is_whole() const {
  if (ends_in_headers_ || (last_picture_ && last_picture_->is_cut())) file_.fail_cut_short();
}

bool codec_check::can_start_at(AVPacket& packet, std::vector<nal_unit> const& units) const {
  if (is_mpeg(codec_) && !kind_.has_packet_lengths) return skip_to_sequence_header(packet);
  bool const is_key = (packet.flags & AV_PKT_FLAG_KEY) != 0;
  if (!syntax_) return is_key || !is_predicted(*stream_.codecpar, packet);
  if (kind_.has_packet_lengths && (is_key || units.empty())) return true;
  bool const has_sets = std::ranges::count(units, nal_kind::parameter_set, &nal_unit::kind) > 0;
  if (!has_sets && syntax_->declared_sets().empty()) return false;
  // H.264 may have no keyframes at all. Its decoder then shows frames once they are complete.
  if (codec_ == AV_CODEC_ID_H264 && (has_sets || is_key)) return true;
  return std::ranges::any_of(units, &nal_unit::is_intra);
}

void codec_check::check_side_data(AVPacket const& packet) const {
  if (av_packet_get_side_data(&packet, AV_PKT_DATA_ENCRYPTION_INFO, nullptr) != nullptr) {
    file_.fail("unsupported: the video is encrypted");
  }
  constexpr std::uint64_t alpha_id = 1;
  std::size_t size = 0;
  auto const* const more =
      av_packet_get_side_data(&packet, AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL, &size);
  if (size > sizeof alpha_id && AV_RB64(more) == alpha_id && !has_webm_alpha(stream_)) {
    file_.fail(
        "unsupported: it has alpha beside its frames, which is read only where VP8 or VP9 "
        "declares it");
  }
}

bool has_webm_alpha(AVStream const& stream) {
  auto const id = stream.codecpar->codec_id;
  auto const* const alpha = av_dict_get(stream.metadata, "alpha_mode", nullptr, 0);
  return (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9) && alpha != nullptr &&
         std::string_view{alpha->value} != "0";
}

}  // namespace pxcmp::io::video
