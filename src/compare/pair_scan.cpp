#include "compare/pair_scan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/joined_words.hpp"

namespace pxcmp {
namespace {

std::string channel_names(pixel_layout const& layout) {
  std::vector<std::string_view> names;
  for (auto const& channel : layout.channels) names.push_back(channel.name);
  return join_words(names, ",");
}

}  // namespace

pair_scan::pair_scan(scan_engine& engine, compare_options const& options, cuda_stream stream)
    : engine_{engine}, options_{options}, stream_{stream} {
  options.validate();
  result_.device = engine_.usual_device();
}

frame_overlap const& pair_scan::begin_frame(frame_header const& a, frame_header const& b) {
  auto& frame = frame_.emplace(frame_state{{a, b}, a.time});
  if (frames_ == 0 || (!frame.overlap.coincide && result_.reason < difference_kind::size)) {
    result_.size_a = a.size;
    result_.size_b = b.size;
  }
  if (!frame.overlap.coincide) fail_on(difference_kind::size);
  if (a.origin != b.origin && result_.reason == difference_kind::size) {
    add_note({{"the data windows start at different places"}, note_kind::data_window});
  }

  engine_.ignored().update(options_, frame.overlap);
  frame.plan = engine_.plan_for(compared_layout(a, b, frame.converter_a),
                                compared_layout(b, a, frame.converter_b), options_.ignore_alpha);
  if (!options_.ignore_tags && !changes_only_) {
    tags_.add(a, b, frames_, frame.converter_a || frame.converter_b);
  }
  if (frame.plan == nullptr) {
    fail_on(difference_kind::channels);
    add_note({fmt::format("channels {} vs {}", channel_names(a.layout), channel_names(b.layout)),
              note_kind::channels});
    frame.overlap.size = {};
    return frame.overlap;
  }
  frame.rows.emplace(engine_, *frame.plan, frame.overlap, options_, stream_, watcher_);
  if (changes_only_) frame.rows->seek_changes_only();
  return frame.overlap;
}

void pair_scan::add_rows(strip const& a, strip const& b) {
  auto& rows = frame_->rows;
  if (!rows || decided()) return;
  if (frame_->converter_a || frame_->converter_b) {
    add_converted_rows(a, b);
  } else {
    rows->add_rows(a, b);
  }
  if (rows->failed()) fail_on(difference_kind::pixels);
  if (auto const& found = rows->found(); !result_.first && found.counts.first != no_index) {
    result_.first = describe(found.counts.first, found.first);
  }
}

void pair_scan::add_converted_rows(strip const& a, strip const& b) {
  auto& frame = *frame_;
  auto const shared = frame.overlap.rows_in_both(a, b);
  if (shared.top >= shared.bottom) return;
  auto const as_rgb = [&](strip const& rows, point start, auto const& converter,
                          byte_buffer& room) {
    return converter
               ? converter->convert(rows, shared.top + start.y, shared.bottom - shared.top, room)
               : rows;
  };
  frame.rows->add_rows(as_rgb(a, frame.overlap.start_a, frame.converter_a, converted_a_),
                       as_rgb(b, frame.overlap.start_b, frame.converter_b, converted_b_));
}

void pair_scan::end_frame() {
  if (auto const& rows = frame_->rows) {
    auto const& found = rows->found();
    // An earlier frame wins a tie.
    if (found.counts.peak > found_.counts.peak)
      result_.worst = describe(found.counts.worst, found.worst);
    found_.merge(found);
    changed_frames_ += found.counts.changed > 0 ? 1 : 0;
    compared_pixels_ += rows->compared_pixels();
    compared_samples_ += static_cast<double>(rows->compared_samples());
    full_range_ = std::max(full_range_, frame_->plan->full_range);
    if (auto const* device = rows->device()) note_device(device->name());
  }
  ++frames_;
  frame_.reset();
}

void pair_scan::add_frames(frame const& a, frame const& b) {
  begin_frame(a.header, b.header);
  add_rows(a.pixels, b.pixels);
  end_frame();
}

void pair_scan::append(pair_scan const& later) {
  if (later.frames_ == 0) return;
  auto const renumbered = [this](std::optional<sample_change> change) {
    if (change) change->frame += frames_;
    return change;
  };
  auto const& theirs = later.result_;
  result_.size_a = theirs.size_a;
  result_.size_b = theirs.size_b;
  result_.reason = std::max(result_.reason, theirs.reason);
  if (!result_.first) result_.first = renumbered(theirs.first);
  if (later.found_.counts.peak > found_.counts.peak) result_.worst = renumbered(theirs.worst);
  note_device(theirs.device);
  for (auto const& each : theirs.notes) add_note(each);
  tags_.append(later.tags_, frames_);
  found_.merge(later.found_);
  frames_ += later.frames_;
  changed_frames_ += later.changed_frames_;
  compared_pixels_ += later.compared_pixels_;
  compared_samples_ += later.compared_samples_;
  full_range_ = std::max(full_range_, later.full_range_);
}

bool pair_scan::decided() const {
  if (options_.goal == compare_goal::statistics || watcher_) return false;
  // Other goals go on past tags that differ, to find any changed pixel too.
  if (options_.goal == compare_goal::verdict) return differs() || !tags_.differences().empty();
  // A frame of another size is still searched for its first change, where that was asked for.
  return differs() && (result_.first || !frame_ || frame_->plan == nullptr);
}

void pair_scan::add_note(note added) {
  auto& notes = result_.notes;
  if (std::find(notes.begin(), notes.end(), added) == notes.end()) {
    notes.push_back(std::move(added));
  }
}

comparison pair_scan::finish(std::optional<std::int64_t> frames_a,
                             std::optional<std::int64_t> frames_b) {
  result_.frames_a = frames_a;
  result_.frames_b = frames_b;
  if (frames_a != frames_b && !decided()) fail_on(difference_kind::frames);
  result_.tags = tags_.differences();
  if (!result_.tags.empty()) fail_on(difference_kind::tags);
  for (auto& words : tags_.notes()) add_note({std::move(words), note_kind::tags});
  result_.status = result_.reason   ? verdict::different
                   : found_.differs ? verdict::within
                                    : verdict::same;
  if (options_.goal != compare_goal::statistics && result_.status != verdict::same) {
    // A search that stops early has read more on one device than on another, so its figures are
    // left out.
    result_.worst.reset();
    if (options_.goal == compare_goal::verdict) result_.first.reset();
  } else if (full_range_ > 0) {
    add_statistics();
  }
  return std::move(result_);
}

pixel_layout const& pair_scan::compared_layout(frame_header const& own, frame_header const& other,
                                               std::optional<yuv_to_rgb>& converter) {
  bool const meets_rgb =
      other.layout.model == colour_model::rgb || other.layout.model == colour_model::grey;
  bool const needs_colours = options_.judges_colours();
  if (own.layout.model != colour_model::yuv || !(meets_rgb || needs_colours)) return own.layout;
  converter.emplace(own, depth_of(other.layout));
  add_note(
      {fmt::format("YUV converted to RGB ({})", converter->description()), note_kind::converted});
  return converter->layout();
}

void pair_scan::fail_on(difference_kind reason) {
  result_.reason = std::max(result_.reason.value_or(reason), reason);
}

void pair_scan::note_device(std::string name) {
  if (name != "cpu") result_.device = std::move(name);
}

sample_change pair_scan::describe(std::int64_t index, sample_pair const& samples) const {
  auto const width = frame_->overlap.size.width;
  return {frames_,       frame_->time,  index,
          index % width, index / width, frame_->plan->channels[samples.channel].name,
          samples.a,     samples.b};
}

void pair_scan::add_statistics() {
  auto const& counts = found_.counts;
  result_.changed = counts.changed;
  result_.changed_frames = changed_frames_;
  result_.total = compared_pixels_;
  if (counts.changed > 0) {
    auto const [left, top, right, bottom] = counts.box;
    result_.box = rect{left, top, std::int64_t{right} - left + 1, std::int64_t{bottom} - top + 1};
  }
  if (compared_pixels_ == 0) return;
  result_.max_delta = counts.peak;
  result_.mae = static_cast<double>(counts.sum) / compared_samples_;
  result_.rmse = std::sqrt(static_cast<double>(counts.squares) / compared_samples_);
  result_.psnr = 20 * std::log10(full_range_ / *result_.rmse);
}

comparison compare_frames(scan_engine& engine, frame const& a, frame const& b,
                          compare_options const& options, cuda_stream stream) {
  pair_scan scan{engine, options, stream};
  scan.add_frames(a, b);
  return scan.finish(1, 1);
}

}  // namespace pxcmp
