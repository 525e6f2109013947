#include "loops/cpu_loop.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <utility>

#include "loops/builtin_rules.hpp"
#include "loops/loop_images.hpp"
#include "loops/tile_loops.hpp"
#include "os/deadline.hpp"
#include "os/executor.hpp"

namespace pxcmp::loops {
namespace {

/// What a step did in one tile.
struct tile_result {
  /// The rows in which bits changed.
  rect change;
  /// The same, less any side that stayed as it was, for the neighbours' sake.
  rect seen_change;
  step_totals totals;
};

/// Rows too short to fill a vector are slow, and mostly padding, so such an image is transposed.
bool is_narrow(extent size) { return size.width < 64 && size.height > size.width; }

/// Steps go on measuring only until the policy's questions are answered. The figures cost a pass of
/// their own, which is made only for a trace and at the end of a slice.
template <class Rule>
class cpu_loop final : public resident_loop {
  using pixel = typename Rule::pixel;
  using image = padded_image<pixel>;
  static constexpr int reach = Rule::radius * Rule::passes;

 public:
  cpu_loop(loop_inputs const& inputs, int threads, cpu::instruction_set set)
      : given_size_{inputs.start.size},
        format_{inputs.start.format},
        is_transposed_{is_narrow(inputs.start.size)},
        whole_{is_transposed_ ? rect{0, 0, inputs.start.size.height, inputs.start.size.width}
                              : rect{0, 0, inputs.start.size.width, inputs.start.size.height}},
        grid_{{static_cast<int>(whole_.width), cpu_tile_width},
              {static_cast<int>(whole_.height), cpu_tile_height}},
        comparison_{inputs.comparison},
        needs_figures_{inputs.needs_figures},
        set_{set},
        threads_{threads, std::chrono::microseconds{100}},
        states_{image{inputs.start, is_transposed_}, image{size()}},
        anchor_{size()},
        checkpoint_{size()},
        between_passes_{size()},
        under_{inputs.under ? padded_image<typename Rule::under>{*inputs.under, is_transposed_}
                            : padded_image<typename Rule::under>{size()}},
        records_(grid_.tiles()),
        alarms_(grid_.tiles(), 1) {
    if (inputs.ignored) ignored_ = padded_image<std::uint8_t>{*inputs.ignored, is_transposed_};
    if (may_diverge(latest(), whole_) || (inputs.under && may_diverge(under_, whole_))) {
      start_ = image{inputs.start, is_transposed_};
    }
    if (Rule::edges == edge_rule::fixed) {
      other().copy_area(latest(), whole_);
      for (auto const& state : states_) state.fill_margin(edge_rule::zero);
    }
    if (inputs.under) under_.fill_margin(Rule::edges);
  }

  std::vector<step_totals> run(fused_judge& judge, loop_slice const& slice) override {
    deadline const clock;
    std::vector<step_totals> history;
    for (bool ended = false; !ended;) {
      auto totals = make_state(judge);
      totals.time = slice.start_time + clock.elapsed();
      judge.observe(totals, judge.needs_checkpoint(totals) && equals_checkpoint(),
                    comparison_.allowed);
      if (judge.renews_checkpoint()) checkpoint_.copy_area(latest(), whole_);
      ended = judge.ends(slice, totals.time);
      if (ended || comparison_.sums_squares) {
        history.push_back(needs_figures_ ? with_figures(totals) : totals);
      }
    }
    return history;
  }

  void copy_state(std::int64_t step, void* rows, std::ptrdiff_t stride) override {
    states_[step % 2].copy_to(rows, stride, is_transposed_);
  }

  [[nodiscard]] frame copy_of(std::int64_t step) override {
    bool const is_older = step < step_ - 1;
    for (int tile = 0; is_older && tile < grid_.tiles(); ++tile) {
      // A tile reads its part of the anchor only after saving it, so the rest is free.
      if (!records_[tile].has_saved(step)) anchor_.copy_area(latest(), area_of(tile));
    }
    auto const copy = plain_image::blank({given_size_}, format_);
    (is_older ? anchor_ : states_[step % 2])
        .copy_to(copy.data(), copy.view().stride, is_transposed_);
    return copy.pixels;
  }

  [[nodiscard]] std::string device() const override { return "cpu"; }

 private:
  [[nodiscard]] extent size() const { return {whole_.width, whole_.height}; }
  [[nodiscard]] image const& latest() const { return states_[step_ % 2]; }
  /// The state before the latest, until the next overwrites it.
  [[nodiscard]] image const& other() const { return states_[1 - step_ % 2]; }

  /// Of `changed` and `anchor_gain`, it is certain only which side of the allowance they lead to.
  step_totals make_state(fused_judge const& judge) {
    awake_.clear();
    for (int tile = 0; tile < std::ssize(alarms_); ++tile) {
      if (std::exchange(alarms_[tile], 0) != 0) awake_.push_back(tile);
    }
    results_.resize(awake_.size());

    fill_margin(latest());
    if constexpr (Rule::passes == 2) {
      for_each_awake([&](std::size_t i) { apply<0>(latest(), between_passes_, awake_[i]); });
      fill_margin(between_passes_);
    }
    counted_ = 0;
    for_each_awake([&](std::size_t i) { results_[i] = run_last_pass(awake_[i], judge); });
    ++step_;

    step_totals totals;
    for (auto const& result : results_) {
      if (result.change.height == 0) continue;
      totals.anchor_gain += result.totals.anchor_gain;
      totals.flags |= result.totals.flags;
      wake_near(result.seen_change);
    }
    if (!needs_counting()) totals.anchor_gain = counted_;
    if (judge.anchor_is_latest()) {
      totals.changed = counted_;
    } else if (judge.beyond_anchor + totals.anchor_gain > comparison_.allowed) {
      // A new run begins. Is it by drift?
      counted_ = 0;
      for_each_awake([&](std::size_t i) {
        if (needs_counting()) add_to_count(compare(latest(), other(), results_[i].change).changed);
      });
      totals.changed = counted_;
    }
    return totals;
  }

  step_totals with_figures(step_totals totals) {
    for_each_awake([&](std::size_t i) {
      auto& result = results_[i];
      tile_pair<pixel> const step{latest(), other(), ignored_, result.change, comparison_};
      result.totals = cpu::compiled_for<&tally_tile<pixel>>(set_)(step);
      if (!comparison_.sums_squares) return;
      result.totals.squares = cpu::compiled_for<&sum_squares<pixel>>(set_)(step);
    });
    totals.changed = 0;
    for (auto const& result : results_) {
      totals.changed += result.totals.changed;
      totals.peak = std::max(totals.peak, result.totals.peak);
      totals.squares += result.totals.squares;
    }
    return totals;
  }

  /// Past the allowance, the answer is known.
  [[nodiscard]] bool needs_counting() const { return counted_ <= comparison_.allowed; }

  [[nodiscard]] step_totals compare(image const& now, image const& then, rect const& area) const {
    return cpu::compiled_for<&count_in_tile<pixel>>(set_)({now, then, ignored_, area, comparison_});
  }

  void add_to_count(std::int64_t changed) {
    if (changed > 0) counted_ += changed;
  }

  static void fill_margin(image const& state) {
    if (Rule::edges != edge_rule::fixed) state.fill_margin(Rule::edges);
  }

  template <class Visit>
  void for_each_awake(Visit const& visit) {
    // In tiles. Less work than this is done before another thread has joined in.
    constexpr std::size_t least_share = 96 / sizeof(pixel);
    auto const count = awake_.size();
    auto const shares = std::clamp<std::size_t>(count / least_share, 1, threads_.threads());
    threads_.for_each(static_cast<std::int64_t>(shares), [&](std::size_t share) {
      auto const first = count * share / shares;
      auto const end = count * (share + 1) / shares;
      // Each step starts where the last one ended, with the pixels that are still in the cache.
      for (auto i = first; i < end; ++i) visit(step_ % 2 == 0 ? i : first + end - 1 - i);
    });
  }

  [[nodiscard]] rect area_of(int tile) const {
    std::int64_t const across = grid_.columns.tiles();
    return intersection(whole_, {tile % across * cpu_tile_width, tile / across * cpu_tile_height,
                                 cpu_tile_width, cpu_tile_height});
  }

  template <int Pass>
  void apply(image const& input, image const& output, int tile) const {
    auto area = area_of(tile);
    if (Rule::edges == edge_rule::fixed) {
      area = intersection(area, {0, 1, whole_.width, whole_.height - 2});
    }
    auto* const apply_to = is_transposed_ ? cpu::compiled_for<&apply_rule<Rule, Pass, true>>(set_)
                                          : cpu::compiled_for<&apply_rule<Rule, Pass, false>>(set_);
    apply_to(input, under_, output, area);
    if (Rule::edges != edge_rule::fixed) return;
    // Putting the sides back is quicker than starting every row off its cache line.
    for (auto const x : {std::int64_t{0}, whole_.width - 1}) {
      if (x < area.x || x >= area.x + area.width) continue;
      for (auto y = area.y; y < area.y + area.height; ++y) output.row(y)[x] = input.row(y)[x];
    }
  }

  tile_result run_last_pass(int tile, fused_judge const& judge) {
    auto const area = area_of(tile);
    auto& record = records_[tile] = records_[tile].as_of(judge.policy.anchor());
    if (!judge.anchor_is_latest() && !std::exchange(record.is_saved, true)) {
      anchor_.copy_area(other(), area);
    }
    apply<Rule::passes - 1>(Rule::passes == 1 ? latest() : between_passes_, other(), tile);

    auto const rows = changed_rows(area);
    if (rows.height == 0) return {};
    step_totals totals{.flags = step_totals::bits_differ};
    if constexpr (detail::can_diverge<pixel>) {
      if (!start_.empty() && has_diverged(other(), start_, rows)) {
        totals.flags |= step_totals::diverged;
      }
    }
    // If counting has stopped, this state will be an anchor, which voids every record.
    if (needs_counting()) {
      auto const step = compare(other(), latest(), rows);
      if (judge.anchor_is_latest()) {
        record.update(step.changed, step.peak);
      } else if (!record.absorbs(step.peak, comparison_.tolerance)) {
        auto const drift = compare(other(), anchor_, area);
        totals.anchor_gain = record.update(drift.changed, drift.peak);
      }
      add_to_count(record.changed);
    }
    return {rows, without_still_sides(rows), totals};
  }

  [[nodiscard]] bool is_still(rect const& area) const {
    for (auto y = area.y; y < area.y + area.height; ++y) {
      auto const bytes = area.width * sizeof(pixel);
      if (std::memcmp(other().row(y) + area.x, latest().row(y) + area.x, bytes) != 0) return false;
    }
    return true;
  }

  [[nodiscard]] rect changed_rows(rect area) const {
    auto const is_still_row = [&](std::int64_t y) { return is_still({area.x, y, area.width, 1}); };
    for (; area.height > 0 && is_still_row(area.y); --area.height) ++area.y;
    while (area.height > 1 && is_still_row(area.y + area.height - 1)) --area.height;
    return area;
  }

  [[nodiscard]] rect without_still_sides(rect area) const {
    if (area.width <= 2 * reach) return area;
    if (is_still({area.x + area.width - reach, area.y, reach, area.height})) area.width -= reach;
    if (is_still({area.x, area.y, reach, area.height})) {
      area.x += reach;
      area.width -= reach;
    }
    return area;
  }

  void wake_near(rect const& change) {
    auto const tiles_near = [](detail::tile_axis axis, std::int64_t first, std::int64_t count) {
      return axis.tiles_over(static_cast<int>(first - reach),
                             static_cast<int>(first + count - 1 + reach), Rule::edges);
    };
    // With the tile's size as constants, the divisions become shifts.
    detail::tile_axis const columns{grid_.columns.pixels, cpu_tile_width};
    detail::tile_axis const rows{grid_.rows.pixels, cpu_tile_height};
    auto const across = tiles_near(columns, change.x, change.width);
    auto const down = tiles_near(rows, change.y, change.height);
    for (int row = 0; row < down.count; ++row) {
      for (int column = 0; column < across.count; ++column) {
        alarms_[rows.tile_of(down, row) * columns.tiles() + columns.tile_of(across, column)] = 1;
      }
    }
  }

  /// Starts at the row that differed last time, which nearly always does again.
  bool equals_checkpoint() {
    for (std::int64_t rows = 0; rows < whole_.height; ++rows) {
      if (std::memcmp(latest().row(mismatch_), checkpoint_.row(mismatch_), latest().row_bytes()) !=
          0) {
        return false;
      }
      mismatch_ = (mismatch_ + 1) % whole_.height;
    }
    return true;
  }

  extent given_size_;
  pixel_format format_;
  /// All places and sizes below are those of the stored images.
  bool is_transposed_;
  rect whole_;
  detail::tile_grid grid_;
  detail::fused_comparison comparison_;
  bool needs_figures_;
  cpu::instruction_set set_;
  executor threads_;

  /// The number of the latest state. State `n` lies in `states_[n % 2]`.
  std::int64_t step_ = 0;
  std::array<image, 2> states_;
  image anchor_;
  image checkpoint_;
  image between_passes_;
  padded_image<typename Rule::under> under_;
  /// Empty if no state can diverge.
  image start_;
  padded_image<std::uint8_t> ignored_;

  std::vector<detail::tile_record> records_;
  /// Not 0 for each tile that the next step must compute.
  std::vector<std::uint8_t> alarms_;
  std::vector<int> awake_;
  std::vector<tile_result> results_;
  /// The changed pixels that the tiles have found so far in this pass.
  std::atomic<std::int64_t> counted_ = 0;
  std::int64_t mismatch_ = 0;
};

}  // namespace

std::unique_ptr<resident_loop> make_cpu_loop(builtin_step step, loop_inputs const& inputs,
                                             int threads, cpu::instruction_set set) {
  return with_builtin_rule(step, inputs.start.format,
                           [&]<class Rule>(Rule) -> std::unique_ptr<resident_loop> {
                             return std::make_unique<cpu_loop<Rule>>(inputs, threads, set);
                           });
}

}  // namespace pxcmp::loops
