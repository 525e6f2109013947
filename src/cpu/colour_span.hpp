// A span of one image as colours, for the rules that judge by looks.
#pragma once

#include <algorithm>
#include <array>

#include "core/oklab.hpp"
#include "cpu/span.hpp"

namespace pxcmp::cpu {

/// Floats alone, so that a loop over them takes the widest vectors.
struct colour_batch {
  static constexpr int size = 32;

  std::array<std::array<float, size>, 4> channels;

  [[nodiscard]] colour at(int i) const {
    return {channels[0][i], channels[1][i], channels[2][i], channels[3][i]};
  }
};

/// One image's red, green, blue and alpha over a span, padded to whole batches.
template <class Work>
class colour_span {
 public:
  colour_span(span_task const& task, pair_side side, span pixels) {
    auto const& look = task.rows.look;
    auto const padded = (pixels.count + batch - 1) / batch * batch;
    for (int c = 0; c < look.visible_channels(); ++c) {
      auto& own = channels_[c < look.colour_channels ? c : 3];
      auto const* const samples = read_span(task, task.rows.channels[c].of(side), pixels, own);
      if (samples != own.data()) std::copy_n(samples, pixels.count, own.data());
      std::fill(own.data() + pixels.count, own.data() + padded, own[0]);
    }
    for (int c = look.colour_channels; c < 3; ++c)
      std::copy_n(channels_[0].data(), padded, channels_[c].data());
    if (!look.has_alpha)
      std::fill_n(channels_[3].data(), padded, static_cast<Work>(look.full_range));
  }

  [[nodiscard]] Work sample(int channel, int i) const { return channels_[channel][i]; }

  [[nodiscard]] bool is_opaque_at(appearance const& look, int start) const {
    auto const opaque = static_cast<Work>(look.full_range);
    std::uint8_t others = 0;
    for (int i = 0; i < batch; ++i) others |= channels_[3][start + i] != opaque;
    return others == 0;
  }

  [[nodiscard]] colour_batch batch_at(appearance const& look, int start) const {
    colour_batch colours;
    for (int c = 0; c < 4; ++c) {
      for (int i = 0; i < batch; ++i) colours.channels[c][i] = look.unit(channels_[c][start + i]);
    }
    return colours;
  }

 private:
  static constexpr int batch = colour_batch::size;

  std::array<span_array<Work>, 4> channels_;
};

}  // namespace pxcmp::cpu
