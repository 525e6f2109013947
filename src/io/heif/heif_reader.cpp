// The module that reads AVIF and HEIC. The frames are the still images, then each track's pictures.

#include <algorithm>
#include <deque>
#include <utility>

#include "core/module.hpp"
#include "io/heif/av1_decoder.hpp"
#include "io/heif/canvas.hpp"
#include "io/heif/properties.hpp"
#include "io/heif/stills.hpp"
#include "io/heif/tracks.hpp"
#include "io/parts/delays.hpp"

namespace pxcmp::io::heif {
namespace {

/// A track, with the track that is its alpha.
struct sequence {
  track colour;
  std::optional<track> alpha;
};

std::deque<sequence> pair_tracks(std::vector<track> const& tracks, open_request const& request) {
  std::deque<sequence> sequences;
  for (auto const& each : tracks) {
    if (!each.owner) sequences.push_back({each});
  }
  for (auto const& each : tracks) {
    if (!each.owner) continue;
    auto const owner = std::find_if(sequences.begin(), sequences.end(), [&](auto const& other) {
      return other.colour.id == each.owner && !other.alpha;
    });
    // Early writers did not say what such a track is, and it was always alpha.
    bool const holds_alpha =
        find_box(each.properties, "auxi") == nullptr || is_alpha(each.properties, *request.file);
    if (holds_alpha && owner != sequences.end()) {
      if (each.samples.size() != owner->colour.samples.size()) {
        request.file->fail("cannot compare AVIF whose alpha has other frames than its colour");
      }
      owner->alpha = each;
    } else if (!request.skips_maps) {
      sequences.push_back({each});
    }
  }
  return sequences;
}

class sequence_decoder {
 public:
  sequence_decoder(sequence tracks, open_request const& request)
      : file_{*request.file}, tracks_{std::move(tracks)} {
    auto const size = tracks_.colour.size;
    request.check_size(size);
    request.announce_memory(size, 9 * (tracks_.alpha ? 8 : 6));  // AV1 keeps 8 earlier pictures.
    colour_.emplace(file_, size, request.threads);
    if (tracks_.alpha) alpha_.emplace(file_, size, request.threads);
  }

  [[nodiscard]] bool ended() const { return next_ == tracks_.colour.samples.size(); }

  frame decode_next() {
    auto const& colour = tracks_.colour;
    auto picture = decode(*colour_, colour);
    if (alpha_) {
      auto const coded = decode(*alpha_, *tracks_.alpha);
      add_alpha(picture, coded.header.yuv.full_range ? coded : full_range_luma(coded), file_);
    }
    auto& header = picture.header;
    read_tags(colour.properties, file_, header);
    if (colour.is_premultiplied) header.tags.remarks = "premultiplied alpha";
    auto const ticks = colour.samples[next_++].ticks;
    if (colour.samples.size() > 1) {
      header.time = static_cast<double>(ticks_shown_) * colour.tick_seconds;
      header.tags.delay = delay_in_ticks(ticks, colour.tick_seconds);
      header.tags.plays = colour.plays;
    }
    ticks_shown_ += ticks;
    int const turned = orientation_of(colour.properties, file_);
    return finished(std::move(picture), colour.properties,
                    turned != 1 ? turned : colour.orientation, file_);
  }

 private:
  frame decode(av1_decoder& decoder, track const& from) {
    auto const& coded = from.samples[next_];
    file_.read_exactly(coded.start, coded_.reset(coded.bytes));
    return decoder.decode(coded_.bytes());
  }

  input_file& file_;
  sequence tracks_;
  std::optional<av1_decoder> colour_;
  std::optional<av1_decoder> alpha_;
  byte_buffer coded_;
  std::size_t next_ = 0;
  std::uint64_t ticks_shown_ = 0;
};

class heif_source final : public source {
 public:
  heif_source(open_request const& request, item_table items, std::vector<track> const& tracks)
      : request_{request},
        stills_{request_, std::move(items)},
        still_ids_{stills_.ids().begin(), stills_.ids().end()},
        sequences_{pair_tracks(tracks, request)} {
    if (still_ids_.empty() && sequences_.empty()) {
      request.file->fail("damaged or cut short: it holds no image");
    }
    for (auto const& each : sequences_) moving_frames_ += std::ssize(each.colour.samples);
  }

  std::optional<frame_header> next_frame() override {
    while (!still_ids_.empty()) {
      frame_ = stills_.decode(still_ids_.front());
      still_ids_.pop_front();
      // An animation usually offers its first picture as a still too, which is no further frame.
      if (!upcoming_) upcoming_ = decode_from_tracks();
      if (!upcoming_ || !are_equal(frame_, *upcoming_)) return frame_.header;
    }
    auto picture = upcoming_ ? std::exchange(upcoming_, std::nullopt) : decode_from_tracks();
    if (!picture) return std::nullopt;
    frame_ = std::move(*picture);
    return frame_.header;
  }

  strip read_strip(byte_buffer& /*storage*/) override { return std::move(frame_.pixels); }
  [[nodiscard]] std::string description() const override {
    return "HEIF (dav1d for AV1, FFmpeg for HEVC)";
  }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return moving_frames_ > 0 ? moving_frames_ : std::ssize(stills_.ids());
  }

 private:
  std::optional<frame> decode_from_tracks() {
    if (!playing_ || playing_->ended()) {
      if (sequences_.empty()) return std::nullopt;
      playing_.emplace(std::move(sequences_.front()), request_);
      sequences_.pop_front();
    }
    return playing_->decode_next();
  }

  open_request request_;
  stills stills_;
  /// What is still to come.
  std::deque<std::uint32_t> still_ids_;
  std::deque<sequence> sequences_;
  std::optional<sequence_decoder> playing_;
  std::optional<frame> upcoming_;
  std::int64_t moving_frames_ = 0;
  frame frame_;
};

std::uint64_t data_end(item_table const& table, std::vector<track> const& tracks) {
  std::uint64_t end = 0;
  for (auto const& [id, each] : table.items) {
    for (auto const& piece : each.extents) end = std::max(end, piece.end);
  }
  for (auto const& each : tracks) {
    for (auto const& picture : each.samples) end = std::max(end, picture.start + picture.bytes);
  }
  return end;
}

std::unique_ptr<source> open_heif(open_request const& request) {
  auto& file = *request.file;
  auto const top = read_boxes(file, 0, file.size());
  for (auto const* const type : {"ftyp", "meta", "moov"}) {
    if (count_boxes(top, type) > 1) file.fail("cannot compare several HEIF files in a row");
  }
  if (find_box(top, "mini") != nullptr) file.fail("cannot read HEIF with a low-overhead header");
  auto const* const meta = find_box(top, "meta");
  auto const* const movie = find_box(top, "moov");
  if (movie == nullptr && file.holds(8, "avis")) {
    file.fail("damaged or cut short: an animated AVIF has no tracks");
  }
  auto items = meta != nullptr ? read_items(file, *meta) : item_table{};
  auto const tracks = movie != nullptr ? read_tracks(file, *movie) : std::vector<track>{};
  // A last box may state no size, and then takes in a file that follows.
  request.check_no_second_file(data_end(items, tracks) + 4, "ftyp");
  return std::make_unique<heif_source>(request, std::move(items), tracks);
}

}  // namespace
}  // namespace pxcmp::io::heif

PXCMP_MODULE_ENTRY(pxcmp::io::heif::open_heif)
