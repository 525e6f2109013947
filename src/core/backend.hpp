#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "core/channel_plan.hpp"
#include "core/details.hpp"
#include "core/pixel_rule.hpp"
#include "core/strip.hpp"
#include "core/tally.hpp"
#include "pxcmp/pixel_mask.hpp"

namespace pxcmp {

struct scan_result {
  /// A long double keeps sums of whole numbers exact up to 2^64, in whatever order they merge.
  tally<double, long double> counts;
  /// Some compared sample differs, tolerated or not.
  bool differs = false;
  /// The samples at `counts.first` and `counts.worst`, where those are pixels.
  sample_pair first;
  sample_pair worst;
  /// With `scan_job::per_channel`. It may be empty if nothing differs.
  std::vector<channel_sums> channels;

  void merge(scan_result const& other) {
    if (other.counts.first < counts.first) first = other.first;
    if (counts.is_beaten_by(other.counts.peak, other.counts.worst)) worst = other.worst;
    counts.merge(other.counts);
    differs |= other.differs;
    if (channels.size() < other.channels.size()) channels.resize(other.channels.size());
    for (std::size_t c = 0; c < other.channels.size(); ++c) channels[c].merge(other.channels[c]);
  }
};

/// Two strips with the same top and row count, and what counts as a change in them.
///
/// They start at a block's top and end at a block's bottom or the frame's. As far as the frame
/// goes, `rule.reach()` more rows can be read above and below them.
struct scan_job {
  channel_plan const& plan;
  strip const& a;
  strip const& b;
  /// Of the frame. The strips may be wider.
  extent size;
  scan_rule rule;
  /// Of the whole frame, or null. It never changes, so a back end may keep a copy.
  std::shared_ptr<pixel_mask const> ignored;
  /// Only `first` is needed, and if there is none, `differs` and the NaNs.
  bool first_only = false;
  /// The stream on which the strips in device memory were written.
  cuda_stream stream;
  /// Null, or a zeroed byte for each pixel, which the CPU back end sets to 1 if the pixel changed.
  std::uint8_t* marks = nullptr;
  /// Only the changed pixels are needed: no sums, worst, NaNs or word of tolerated differences.
  bool changes_only = false;
  /// Fill in `scan_result::channels`. Never with blocks.
  bool per_channel = false;
  /// Holds `a` and `b` in a job that `with_rows` made.
  std::shared_ptr<std::array<strip, 2> const> own_strips;

  /// The same job for `count` of its rows, from frame row `top` on, without the marks.
  [[nodiscard]] scan_job with_rows(std::int64_t top, std::int64_t count) const {
    auto strips = std::make_shared<std::array<strip, 2> const>(
        std::array{rows_of(a, plan.layout_a, top, count), rows_of(b, plan.layout_b, top, count)});
    auto band = with_strips(strips->front(), strips->back());
    band.own_strips = std::move(strips);
    return band;
  }

  [[nodiscard]] scan_job with_strips(strip const& other_a, strip const& other_b) const {
    return {plan,       other_a, other_b, size,         rule,       ignored,
            first_only, stream,  nullptr, changes_only, per_channel};
  }

  /// The type to measure in.
  [[nodiscard]] work_type work() const { return rule.is_relative ? work_type::real : plan.work; }

  /// Whether later rows can add nothing that is needed.
  [[nodiscard]] bool is_answered_by(scan_result const& so_far) const {
    return first_only && so_far.counts.first != no_index;
  }

  /// `channels` is what `plan.bind` gave, and `mask` is `ignored`, each where its reader needs it.
  [[nodiscard]] paired_rows paired(channel_pair const* channels, std::uint64_t const* mask) const {
    return {rule,       channels,    static_cast<std::int32_t>(plan.channels.size()),
            size.width, size.height, a.top,
            a.rows,     mask};
  }
};

/// Compares strips on one device, keeping its buffers between calls. Used by one thread at a time.
class backend {
 public:
  virtual ~backend() = default;

  /// Waits for the answer.
  [[nodiscard]] virtual scan_result scan(scan_job const& job) = 0;

  /// "cpu" or "cuda:N".
  [[nodiscard]] virtual std::string name() const = 0;
};

}  // namespace pxcmp
