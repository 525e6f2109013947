#include <algorithm>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "compare/pair_scan.hpp"
#include "compare/segment_pool.hpp"
#include "converge/change_ranges.hpp"
#include "converge/stream_states.hpp"
#include "pxcmp/streams.hpp"

namespace pxcmp {
namespace {

/// A frame of another size or with other channels has changed all over.
frame_change change_from(frame const& anchor, frame const& next, engine& tools,
                         compare_options const& options, cuda_stream stream = {}) {
  auto const result = compare_frames(tools, anchor, next, options, stream);
  if (result.passed()) return {next.header.time};
  if (result.reason == difference_kind::pixels) return {next.header.time, result.box};
  return {next.header.time, rect{0, 0, std::max(result.size_a.width, result.size_b.width),
                                 std::max(result.size_a.height, result.size_b.height)}};
}

class change_search {
 public:
  change_search(std::string const& source, changes_options const& options,
                std::function<void(change_range const&)> const& report)
      : comparing_{options.comparing},
        stops_at_first_{options.comparing.goal != compare_goal::statistics},
        tools_{options.settings},
        until_{{}, options.interrupt},
        states_{source, options.reading, tools_},
        ranges_{options.gap, report} {
    comparing_.goal = compare_goal::statistics;
  }

  bool run() {
    if (auto const* const source = states_.source(until_)) {
      expected_frames_ = source->expected_frames();
      if (!search_split(*source)) search_in_turn();
    }
    ranges_.close();
    return ranges_.any_changed();
  }

 private:
  /// Goes on from where a split search gave up.
  void search_in_turn() {
    for (std::int64_t number = 0; wants_more(); ++number) {
      auto next = states_.next(until_);
      if (!next) return;
      if (number < ranges_.frames()) continue;
      if (add_against_anchor(*next).box) anchor_ = std::move(next);
      tools_.report({ranges_.frames(), expected_frames_});
    }
  }

  /// With nothing forgiven, the frame before is as good as the anchor, so a segment needs no more
  /// of the one before than its last frame. Returns whether the search is done.
  bool search_split(io::source const& source) {
    if (!source.has_gops() || !comparing_.is_exact()) return false;
    try {
      auto const video = source.open_gops();
      run_split(tools_, {{video.get()},
                         expected_frames_,
                         stops_at_first_,
                         [this](segment_work const& work) { return examine(work); }});
      return true;
    } catch (io::cannot_split const& cause) {
      tools_.log(fmt::format("not split: {}", cause.what()));
    } catch (file_error const&) {
      // The ranges before the damage are still to be found. If it was the report that failed, that
      // is final.
      if (is_reporting_) throw;
    }
    return false;
  }

  segment_result examine(segment_work const& work) {
    auto& frames = work.frames.front();
    auto const first = frames.next();
    auto last = first;
    std::vector<frame_change> changes;
    while (auto next = frames.next()) {
      changes.push_back(change_from(*last, *next, work.tools, comparing_, work.stream));
      last = std::move(next);
      if (stops_at_first_ && changes.back().box) break;
    }
    return [this, first, last, changes = std::move(changes)] {
      is_reporting_ = true;
      add_against_anchor(*first);
      for (auto const& change : changes) ranges_.add(change);
      is_reporting_ = false;
      anchor_ = last;
      tools_.report({ranges_.frames(), expected_frames_});
      return wants_more();
    };
  }

  frame_change add_against_anchor(frame const& next) {
    // Frame 0 meets itself, which refuses an ignored area or a mask that does not fit.
    if (!anchor_) anchor_ = next;
    auto const change = change_from(*anchor_, next, tools_, comparing_);
    ranges_.add(change);
    return change;
  }

  [[nodiscard]] bool wants_more() const {
    return !until_.passed() && !(stops_at_first_ && ranges_.any_changed());
  }

  compare_options comparing_;
  bool stops_at_first_;
  engine tools_;
  deadline until_;
  stream_states states_;
  change_ranges ranges_;
  std::optional<std::int64_t> expected_frames_;
  std::optional<frame> anchor_;
  bool is_reporting_ = false;
};

}  // namespace

bool find_changes(std::string const& source, std::function<void(change_range const&)> const& report,
                  changes_options const& options) {
  options.comparing.validate();
  if (options.gap.states < 0 || !(options.gap.seconds >= 0)) {
    throw usage_error{"the gap cannot be negative"};
  }
  return change_search{source, options, report}.run();
}

}  // namespace pxcmp
