#include <utility>

#include <fmt/core.h>

#include "changes/change_finder.hpp"
#include "converge/stream_states.hpp"
#include "pxcmp/streams.hpp"
#include "split/run_split.hpp"

namespace pxcmp {
namespace {

comparator_settings settings_of(changes_options const& options) {
  auto settings = options.settings;
  settings.interrupt = interruption_of(options);
  return settings;
}

class change_search {
 public:
  change_search(std::string const& source, changes_options const& options,
                std::function<void(change_range const&)> const& report)
      : comparing_{options.comparing},
        stops_at_first_{options.comparing.goal != compare_goal::statistics},
        engine_{settings_of(options)},
        until_{{}, interruption_of(options)},
        states_{source, options.reading, engine_},
        finder_{engine_, comparing_},
        ranges_{options.gap, report} {}

  bool run() {
    if (auto const* const source = states_.source(until_)) {
      expected_frames_ = source->expected_frames();
      try {
        if (!search_split(*source)) search_in_turn();
      } catch (interrupted const&) {
        if (!until_.passed()) throw;  // It came from the caller's `report`.
      }
    }
    ranges_.close();
    return ranges_.any_changed();
  }

 private:
  /// Goes on from where a split search gave up.
  void search_in_turn() {
    for (std::int64_t number = 0; wants_more(); ++number) {
      auto const next = states_.next(until_);
      if (!next) return;
      if (number >= ranges_.frames()) add(finder_.add(*next));
    }
  }

  /// Returns whether the search is done.
  bool search_split(io::source const& source) {
    bool const is_exact = comparing_.is_exact();
    if (!source.has_gops() || (!is_exact && engine_.device().type == device_choice::kind::cpu)) {
      return false;
    }
    try {
      auto const video = source.open_gops();
      run_split(engine_, {.videos = {video.get()},
                          .expected_frames = expected_frames_,
                          .may_stop_early = stops_at_first_,
                          .keeps_frames = !is_exact,
                          .needs_host_frames = comparing_.judges_colours(),
                          .examine = [this, is_exact](segment_work const& work) {
                            return is_exact ? find_exact_changes(work) : keep_frames(work);
                          }});
      return true;
    } catch (io::cannot_split const& cause) {
      engine_.log(fmt::format("not split: {}", cause.what()));
    } catch (file_error const&) {
      // After damage, the ranges just before it are still to be found.
      if (is_reporting_) throw;
    }
    return false;
  }

  /// With nothing forgiven, the frame before is as good as the anchor, so only a segment's first
  /// frame has to wait for its turn.
  merge_step find_exact_changes(segment_work const& work) {
    auto& frames = work.frames.front();
    auto const first = frames.next();
    if (!first) return [] { return false; };
    change_finder own{work.engine, comparing_, work.stream};
    own.set_anchor(*first);
    std::vector<frame_change> changes;
    while (auto const next = frames.next()) {
      if (changes.emplace_back(own.add(*next)).box && stops_at_first_) break;
    }
    return [this, first, last = own.anchor(), changes = std::move(changes)] {
      add(finder_.add(*first));
      for (auto const& change : changes) add(change);
      finder_.set_anchor(last);
      return wants_more();
    };
  }

  /// Under a tolerance each anchor depends on all before it, so only the decoding runs ahead.
  merge_step keep_frames(segment_work const& work) {
    std::vector<frame> frames;
    while (auto next = work.frames.front().next()) frames.push_back(std::move(*next));
    return [this, frames = std::move(frames)] {
      for (auto const& next : frames) add(finder_.add(next));
      return wants_more();
    };
  }

  void add(frame_change const& change) {
    is_reporting_ = true;
    ranges_.add(change);
    is_reporting_ = false;
    engine_.report({ranges_.frames(), expected_frames_});
  }

  [[nodiscard]] bool wants_more() const {
    return !until_.passed() && !(stops_at_first_ && ranges_.any_changed());
  }

  compare_options const& comparing_;
  bool stops_at_first_;
  scan_engine engine_;
  deadline until_;
  stream_states states_;
  change_finder finder_;
  change_ranges ranges_;
  std::optional<std::int64_t> expected_frames_;
  /// A `file_error` that comes meanwhile is the caller's own, such as a full disk.
  bool is_reporting_ = false;
};

}  // namespace

bool find_changes(std::string const& source, std::function<void(change_range const&)> const& report,
                  changes_options const& options) {
  options.comparing.validate_for_states();
  if (options.gap.states < 0 || !(options.gap.seconds >= 0)) {
    throw usage_error{"the gap cannot be negative"};
  }
  return change_search{source, options, report}.run();
}

}  // namespace pxcmp
