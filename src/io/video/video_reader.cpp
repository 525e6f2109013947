// The module that reads video through FFmpeg, in its own planes and at its own depth.

#include <algorithm>
#include <deque>
#include <exception>
#include <utility>

#include <fmt/core.h>

#include "core/module.hpp"
#include "io/open_frames.hpp"
#include "io/video/frame_clock.hpp"
#include "io/video/gop_splitter.hpp"
#include "io/video/stream_decoder.hpp"
#include "io/video/video_tags.hpp"

namespace pxcmp::io::video {
namespace {

class video_source final : public source {
 public:
  explicit video_source(open_request const& request) : packets_{request}, stream_{packets_} {}

  std::optional<frame_header> next_frame() override {
    auto picture = next_picture();
    if (!picture && !has_started_) stream_.request.file->fail("holds no frames");
    if (!picture) return std::nullopt;
    has_started_ = true;
    auto const time = packets_.seconds(clock_.stamp_of(*picture, decoder_->context().has_b_frames));
    auto [header, pixels] = decoder_->frame_of(std::move(picture));
    header.time = time;
    pixels_ = std::move(pixels);
    return header;
  }

  strip read_strip(byte_buffer& /*storage*/) override { return std::move(pixels_); }

  [[nodiscard]] std::string description() const override {
    return fmt::format("{} in {} (FFmpeg {})", avcodec_get_name(stream_.coded->codec_id),
                       packets_.kind().demuxer, av_version_info());
  }

  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return expected_frames_;
  }

  [[nodiscard]] bool has_gops() const override {
    return has_nal_units(stream_.coded->codec_id) && stream_.request.file->seekable();
  }

  [[nodiscard]] std::unique_ptr<gop_reader> open_gops() const override {
    return split_into_gops(stream_.request);
  }

  [[nodiscard]] display_turn turn() override { return turn_of(packets_); }

 private:
  handle<AVFrame> next_picture() {
    // Made late, since a video that is read as GOPs needs none.
    if (!decoder_) decoder_.emplace(stream_, stream_.request.threads);
    while (!ended_) {
      if (auto picture = decoder_->receive()) return picture;
      feed_decoder();
    }
    if (!last_pictures_.empty()) {
      auto picture = std::move(last_pictures_.front());
      last_pictures_.pop_front();
      return picture;
    }
    if (damage_) std::rethrow_exception(damage_);
    return nullptr;
  }

  /// Damage to the container is reported after the frames before it, however many of those the
  /// decoder's threads still hold.
  void feed_decoder() {
    handle<AVPacket> packet;
    try {
      packet = packets_.next();
    } catch (file_error const&) {
      damage_ = std::current_exception();
    }
    decoder_->send(packet.get());
    if (packet) return clock_.add(*packet);
    ended_ = true;
    while (auto picture = decoder_->receive()) last_pictures_.push_back(std::move(picture));
    if (!damage_) return;
    // Lost frames might have come before those that were waiting to be reordered.
    auto const unsure = static_cast<std::size_t>(decoder_->context().has_b_frames);
    last_pictures_.resize(last_pictures_.size() - std::min(unsure, last_pictures_.size()));
  }

  packet_reader packets_;
  stream_facts stream_;
  std::optional<std::int64_t> expected_frames_ = packets_.expected_frames();
  std::optional<stream_decoder> decoder_;
  bool ended_ = false;
  std::deque<handle<AVFrame>> last_pictures_;
  std::exception_ptr damage_;
  frame_clock clock_{packets_.kind().demuxer == "avi"};
  bool has_started_ = false;
  strip pixels_;
};

std::unique_ptr<source> open_video(open_request const& request) {
  if (request.options.reader == reader_choice::opencv) {
    return load_module<capture_opener>("capture_reader")(request.file->name(), request);
  }
  return std::make_unique<video_source>(request);
}

}  // namespace
}  // namespace pxcmp::io::video

PXCMP_MODULE_ENTRY(pxcmp::io::video::open_video)
