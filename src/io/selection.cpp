#include "io/selection.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fnmatch.h>

#include "pxcmp/error.hpp"

namespace pxcmp::io {
namespace {

/// The model of a layout that has only `chosen` of the channels of one with `model`.
colour_model model_after(colour_model model, std::vector<std::size_t> const& chosen) {
  std::size_t const colours = model == colour_model::grey ? 1 : 3;
  if (chosen.size() >= colours && chosen[colours - 1] == colours - 1) return model;
  return model == colour_model::yuv ? colour_model::part_of_yuv : colour_model::other;
}

class selected_source final : public source {
 public:
  selected_source(std::unique_ptr<source> all, std::string name, read_options const& options)
      : all_{std::move(all)},
        name_{std::move(name)},
        patterns_{options.channels},
        skip_{options.skip},
        most_frames_{options.frames} {}

  std::optional<frame_header> next_frame() override {
    if (frames_ == most_frames_) return std::nullopt;
    auto header = frames_ == 0 ? first_frame() : all_->next_frame();
    if (!header) return std::nullopt;
    ++frames_;
    if (!patterns_.empty()) choose_channels(*header);
    return header;
  }

  strip read_strip(byte_buffer& storage) override {
    auto rows = all_->read_strip(storage);
    if (patterns_.empty()) return rows;
    auto const planes = std::exchange(rows.planes, {});
    for (auto const plane : kept_planes_) rows.planes.push_back(planes[plane]);
    return rows;
  }

  [[nodiscard]] std::string description() const override { return all_->description(); }
  [[nodiscard]] display_turn turn() override { return all_->turn(); }

  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    auto const count = all_->expected_frames();
    if (!count) return most_frames_;
    return std::clamp<std::int64_t>(*count - skip_, 1, most_frames_.value_or(INT64_MAX));
  }

 private:
  std::optional<frame_header> first_frame() {
    byte_buffer storage;
    for (auto skipped = all_->jump(skip_);; ++skipped) {
      auto header = all_->next_frame();
      if (!header) {
        throw unsuited_option{name_, fmt::format("has {} frame{}, so --skip {} leaves none",
                                                 skipped, skipped == 1 ? "" : "s", skip_)};
      }
      if (skipped == skip_) return header;
      while (all_->read_strip(storage).bottom() < header->size.height) {
      }
    }
  }

  [[nodiscard]] bool is_chosen(std::string const& channel) const {
    return std::ranges::any_of(patterns_,
                               [&](std::string const& each) { return chooses(each, channel); });
  }

  [[noreturn]] void fail_none_chosen(pixel_layout const& layout) const {
    constexpr std::size_t most_listed = 16;
    std::vector<std::string_view> names;
    for (auto const& channel : layout.channels) names.push_back(channel.name);
    if (names.size() > most_listed) {
      names.resize(most_listed);
      names.back() = "...";
    }
    throw unsuited_option{name_, fmt::format("--channels {} chooses none of its channels: {}",
                                             fmt::join(patterns_, ","), fmt::join(names, ","))};
  }

  void choose_channels(frame_header& header) {
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < header.layout.channels.size(); ++i) {
      if (is_chosen(header.layout.channels[i].name)) chosen.push_back(i);
    }
    if (chosen.empty()) fail_none_chosen(header.layout);

    auto const all = header.layout;
    auto& layout = header.layout;
    layout = {.model = model_after(all.model, chosen), .is_array = all.is_array};
    kept_planes_.clear();
    std::vector<std::int32_t> new_numbers(all.planes.size(), -1);
    for (auto const i : chosen) {
      auto& plane = layout.channels.emplace_back(all.channels[i]).plane;
      if (new_numbers[plane] < 0) {
        new_numbers[plane] = static_cast<std::int32_t>(kept_planes_.size());
        kept_planes_.push_back(plane);
        layout.planes.push_back(all.planes[plane]);
      }
      plane = new_numbers[plane];
    }
    if (auto& scales = header.tags.scales; scales.size() == all.channels.size()) {
      auto const each = std::exchange(scales, {});
      for (auto const i : chosen) scales.push_back(each[i]);
    }
  }

  std::unique_ptr<source> all_;
  std::string name_;
  std::vector<std::string> patterns_;
  std::int64_t skip_;
  std::optional<std::int64_t> most_frames_;
  std::int64_t frames_ = 0;
  /// The current frame's planes that hold a chosen channel.
  std::vector<std::int32_t> kept_planes_;
};

}  // namespace

std::unique_ptr<source> select(std::unique_ptr<source> all, std::string const& name,
                               read_options const& options) {
  if (options.skip < 0) throw usage_error{"--skip cannot be negative"};
  if (options.frames.value_or(1) < 1) throw usage_error{"--frames must be at least 1"};
  if (options.channels.empty() && options.skip == 0 && !options.frames) return all;
  return std::make_unique<selected_source>(std::move(all), name, options);
}

bool chooses(std::string const& pattern, std::string const& channel) {
  return pattern == channel || fnmatch(pattern.c_str(), channel.c_str(), 0) == 0;
}

read_options with_all_frames(read_options options) {
  options.skip = 0;
  options.frames.reset();
  return options;
}

}  // namespace pxcmp::io
