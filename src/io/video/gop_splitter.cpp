// Cuts H.264 at IDR pictures, and HEVC at IDR and CRA pictures. It trusts the bitstream and not the
// container's keyframe flags, and gives up on anything that is not one plain frame to a packet.

#include "io/video/gop_splitter.hpp"

#include <algorithm>
#include <climits>
#include <numeric>
#include <utility>

#include "io/video/gop_decoding.hpp"
#include "io/video/nvdec_decoder.hpp"

namespace pxcmp::io::video {
namespace {

/// A GOP is held in memory, so one past either limit comes in parts.
constexpr std::size_t max_gop_pictures = 1200;
constexpr std::int64_t max_gop_bytes = 64 << 20;

#ifdef PXCMP_HAS_NVDEC
constexpr bool has_nvdec = true;
#else
constexpr bool has_nvdec = false;
#endif
constexpr char const* no_nvdec = "this pxcmp was built without NVDEC";

bool is_keyframe(nal_kind kind) { return kind == nal_kind::idr || kind == nal_kind::cra; }

/// Finds the order in which pictures are shown from their slice headers, with FFmpeg's parser.
class order_parser {
 public:
  explicit order_parser(stream_facts const& stream)
      : codec_{ffmpeg::own(avcodec_alloc_context3(nullptr))},
        parser_{av_parser_init(stream.coded->codec_id)} {
    if (!parser_) throw cannot_split{"the installed FFmpeg has no parser for it"};
    parser_->flags |= PARSER_FLAG_COMPLETE_FRAMES;
    codec_->codec_id = stream.coded->codec_id;
  }

  /// Takes each picture's first slice in turn, after any parameter sets that are new.
  int order_of(std::string units, std::string_view slice) {
    constexpr std::size_t longest_header = 1024;
    append_unit(units, slice.substr(0, longest_header));
    auto const size = static_cast<int>(units.size());
    units.append(AV_INPUT_BUFFER_PADDING_SIZE, '\0');
    std::uint8_t* out = nullptr;
    int out_size = 0;
    parser_->output_picture_number = no_order;
    av_parser_parse2(parser_.get(), codec_.get(), &out, &out_size,
                     reinterpret_cast<std::uint8_t const*>(units.data()), size, 0, 0, 0);
    if (parser_->output_picture_number == no_order)
      throw cannot_split{"a slice header is malformed"};
    if (codec_->codec_id == AV_CODEC_ID_H264 &&
        parser_->picture_structure != AV_PICTURE_STRUCTURE_FRAME) {
      throw cannot_split{"it is coded as fields"};
    }
    return parser_->output_picture_number;
  }

 private:
  static constexpr int no_order = INT_MIN;

  handle<AVCodecContext> codec_;
  handle<AVCodecParserContext> parser_;
};

class gop_splitter final : public gop_reader {
 public:
  explicit gop_splitter(open_request const& request)
      : packets_{request},
        coding_{new stream_coding{stream_facts{packets_}}},
        parser_{coding_->stream} {
    for (auto const& set : packets_.syntax()->declared_sets()) add_parameter_set(set);
    upcoming_ = read_picture();
    if (!upcoming_ || !is_keyframe(upcoming_->kind)) {
      throw cannot_split{"it does not start with a keyframe"};
    }
    coding_->first_packet = upcoming_->packet;
    describe_frames();
    // The first keyframe's RASL pictures lack what they refer to, and no decoder shows them.
    static_cast<void>(read_opening());
  }

  std::shared_ptr<gop const> next() override {
    while (!opening_.empty()) {
      auto group = read_gop();
      if (group->frames > 0) return group;
      if (!group->is_closed) throw cannot_split{"an edit list hides part of a long GOP"};
    }
    return nullptr;
  }

  [[nodiscard]] frame_header const& header() const override { return coding_->header; }
  [[nodiscard]] bool suits_gpu() const override { return has_nvdec && suits_gpu_; }

  [[nodiscard]] std::unique_ptr<gop_decoder> make_decoder(int threads) const override {
    return make_cpu_decoder(*coding_, threads);
  }

  [[nodiscard]] int gpu_engines(int device) const override {
    if constexpr (has_nvdec) return count_nvdec_engines(*coding_, device);
    throw device_error{no_nvdec};
  }

  [[nodiscard]] std::unique_ptr<gop_decoder> make_gpu_decoder(int device) const override {
    if constexpr (has_nvdec) return make_nvdec_decoder(*coding_, device);
    throw device_error{no_nvdec};
  }

 private:
  void describe_frames() {
    stream_decoder decoder{coding_->stream, 1};
    auto picture = decode_keyframe(decoder, *coding_->first_packet);
    auto const& codec = decoder.context();
    // H.264 Baseline, Main and High, and HEVC Main and Main 10, which are all 4:2:0 or grey.
    constexpr int h264_high = 100;
    constexpr int hevc_main_10 = 2;
    int const profile = codec.profile & 0xff;
    int const highest = codec.codec_id == AV_CODEC_ID_H264 ? h264_high : hevc_main_10;
    bool const is_420 = picture->format == AV_PIX_FMT_YUV420P ||
                        picture->format == AV_PIX_FMT_YUVJ420P ||
                        picture->format == AV_PIX_FMT_YUV420P10;
    suits_gpu_ = is_420 && profile <= highest;
    coding_->header = decoder.frame_of(std::move(picture)).header;
  }

  /// A decoder that starts mid-way must know the sets in force there, so they may never change.
  void add_parameter_set(std::string_view set) {
    if (std::find(parameter_sets_.begin(), parameter_sets_.end(), set) != parameter_sets_.end()) {
      return;
    }
    bool const was_declared = has_packets_ && !packets_.syntax()->declared_sets().empty();
    if (was_declared || coding_->first_packet) throw cannot_split{"its parameters change"};
    if (packets_.syntax()->may_hide_pictures(set)) throw cannot_split{"it may hide pictures"};
    parameter_sets_.emplace_back(set);
    append_unit(coding_->parameter_sets, set);
  }

  std::optional<coded_picture> read_picture() {
    std::shared_ptr<AVPacket const> const packet = packets_.next();
    if (!packet) return std::nullopt;
    if (sequence_ended_) throw cannot_split{"it holds several sequences"};
    if (av_packet_get_side_data(packet.get(), AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr) {
      throw cannot_split{"its parameters change"};
    }
    bool const is_first = !std::exchange(has_packets_, true);
    std::vector<nal_unit> starts;
    for (auto const& unit : packets_.syntax()->units_of(*packet)) {
      if (unit.kind == nal_kind::parameter_set) add_parameter_set(unit.bytes);
      if (unit.kind == nal_kind::sequence_end) sequence_ended_ = true;
      if (unit.starts_picture) starts.push_back(unit);
    }
    if (starts.size() != 1) throw cannot_split{"a packet does not hold one picture"};
    if (starts[0].kind == nal_kind::splice) throw cannot_split{"it was spliced"};
    return coded_picture{packet, starts[0].kind,
                         parser_.order_of(is_first ? coding_->parameter_sets : "", starts[0].bytes),
                         (packet->flags & AV_PKT_FLAG_DISCARD) == 0, packets_.seconds(packet->pts)};
  }

  coded_picture take_picture() { return *std::exchange(upcoming_, read_picture()); }

  /// Reads a keyframe and its leading pictures, which open the next GOP.
  ///
  /// RASL pictures refer to the GOP before too, so they go to that one, together with hidden copies
  /// of the others. Both GOPs are then closed. Returns what the GOP before is to get.
  std::vector<coded_picture> read_opening() {
    std::vector<coded_picture> tail;
    opening_.clear();
    do {
      auto& picture = tail.emplace_back(take_picture());
      if (picture.kind == nal_kind::rasl) continue;
      opening_.push_back(picture);
      picture.is_shown = false;
    } while (upcoming_ && (upcoming_->kind == nal_kind::rasl || upcoming_->kind == nal_kind::radl));
    return tail.size() > opening_.size() ? tail : std::vector<coded_picture>{};
  }

  std::shared_ptr<coded_gop> read_gop() {
    auto group = std::make_shared<coded_gop>();
    auto& pictures = group->pictures = std::exchange(opening_, {});
    std::int64_t bytes = 0;
    while (upcoming_ && !is_keyframe(upcoming_->kind) && pictures.size() < max_gop_pictures &&
           bytes < max_gop_bytes) {
      if (upcoming_->kind != nal_kind::plain) throw cannot_split{"a leading picture comes late"};
      bytes += pictures.emplace_back(take_picture()).packet->size;
    }
    bool const goes_on = upcoming_ && !is_keyframe(upcoming_->kind);
    if (upcoming_) {
      auto const tail = read_opening();
      pictures.insert(pictures.end(), tail.begin(), tail.end());
    }
    if (!upcoming_ && !packets_.kind().has_packet_lengths) doubt_ending(pictures.back());
    group->coding = coding_;
    group->is_closed = is_keyframe(pictures.front().kind) && !goes_on;
    group->first_frame = frames_;
    group->frames = std::count_if(pictures.begin(), pictures.end(),
                                  [](auto const& picture) { return picture.is_shown; });
    for (auto const& picture : pictures) {
      if (picture.is_shown) group->times.push_back(picture.time);
    }
    frames_ += group->frames;
    if (group->is_closed) put_in_order(*group);
    return group;
  }

  /// The flag keeps its GOP from counting as equal to any other, so that it is decoded.
  static void doubt_ending(coded_picture& last) {
    auto copy = ffmpeg::own(av_packet_clone(last.packet.get()));
    copy->flags |= AV_PKT_FLAG_CORRUPT;
    last.packet = std::move(copy);
  }

  /// Only if the container's times agree with the codec's order are they those of the frames.
  void put_in_order(coded_gop& group) {
    auto const& pictures = group.pictures;
    auto& order = group.output_order;
    order.resize(pictures.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](std::size_t a, std::size_t b) { return pictures[a].order < pictures[b].order; });
    for (auto const position : order) {
      auto const& picture = pictures[position];
      if (!picture.is_shown || !packets_.has_timestamps()) continue;
      if (picture.time <= latest_time_) throw cannot_split{"its timestamps are not in order"};
      latest_time_ = picture.time;
    }
  }

  packet_reader packets_;
  std::shared_ptr<stream_coding> coding_;
  order_parser parser_;
  std::vector<std::string> parameter_sets_;
  bool suits_gpu_ = false;
  bool has_packets_ = false;
  bool sequence_ended_ = false;
  /// The first pictures of the next GOP, and the one after them.
  std::vector<coded_picture> opening_;
  std::optional<coded_picture> upcoming_;
  std::int64_t frames_ = 0;
  std::optional<double> latest_time_;
};

}  // namespace

std::unique_ptr<gop_reader> split_into_gops(open_request const& request) {
  return std::make_unique<gop_splitter>(request);
}

}  // namespace pxcmp::io::video
