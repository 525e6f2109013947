// One warp's work on one tile: the step, fused with the comparisons that judge it.
//
// A rule has the types `pixel` and `under`; the constants `radius`, `edges`, `passes` and
// `is_gather`; and `pixel operator()(gpu::neighbourhood<pixel, under>, int pass) const`.
#pragma once

#include <cstdint>
#include <type_traits>

#include <cuda/std/bit>

#include "pxcmp/detail/loop_pixel.hpp"
#include "pxcmp/detail/patch.cuh"

namespace pxcmp::detail {

__device__ inline int lane_number() { return static_cast<int>(threadIdx.x % warp_lanes); }

/// `combine` over the values of all lanes, given to all.
template <class T, class Combine>
__device__ T across_warp(T value, Combine combine) {
#pragma unroll
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(all_lanes, value, distance));
  }
  return value;
}

template <class T>
__device__ T warp_sum(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_integral_v<T>) return __reduce_add_sync(all_lanes, value);
#endif
  return across_warp(value, [](T a, T b) { return a + b; });
}

template <class T>
__device__ T warp_max(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_integral_v<T>) return __reduce_max_sync(all_lanes, value);
#endif
  return across_warp(value, [](T a, T b) { return a > b ? a : b; });
}

/// A lane's or a warp's share of the `step_totals`, in the narrowest types that will do.
template <class Work>
struct partial_totals {
  int changed;
  int anchor_gain;
  std::uint32_t flags;
  Work peak;
  double squares;

  __device__ partial_totals over_warp(bool with_squares) const {
    auto const in_any_lane = [this](std::uint32_t flag) {
      return __any_sync(all_lanes, flags & flag) != 0 ? flag : 0;
    };
    return {warp_sum(changed), warp_sum(anchor_gain),
            in_any_lane(step_totals::bits_differ) | in_any_lane(step_totals::diverged) |
                in_any_lane(step_totals::overreached),
            warp_max(peak), with_squares ? warp_sum(squares) : 0};
  }
};

template <class Rule>
class tile_step {
  using pixel = typename Rule::pixel;
  using under = typename Rule::under;
  static constexpr int height = tile_shape{sizeof(pixel)}.patch_height;
  static constexpr int lanes_across = tile_shape{sizeof(pixel)}.lanes_across;
  static constexpr int radius = Rule::radius;
  using pixels = patch<pixel, height>;

 public:
  using work = std::conditional_t<has_integer_distances<pixel>, std::uint32_t, double>;

  __device__ static tile_grid grid_of(loop_arguments const& loop) {
    return tile_shape{sizeof(pixel)}.grid(loop.width, loop.height);
  }

  /// Is to make state number `step`, and to add what it finds to `sums`.
  __device__ tile_step(loop_arguments const& loop, Rule const& rule, int tile, std::int64_t step,
                       partial_totals<work>& sums)
      : loop_{loop}, rule_{rule}, tile_{tile}, step_{step}, sums_{sums} {
    auto const grid = grid_of(loop);
    auto const across = static_cast<unsigned>(grid.columns.tiles());
    left_ = static_cast<int>(tile % across) * grid.columns.tile_pixels;
    top_ = static_cast<int>(tile / across) * grid.rows.tile_pixels;
    place_ = {left_ + lane_number() % lanes_across * patch_width,
              top_ + lane_number() / lanes_across * height, loop.pitch};
  }

  __device__ void run_first_of_two_passes() {
    apply(previous(), 0, pixels::load(previous(), place_)).store(loop_.between_passes, place_);
  }

  __device__ void run_last_pass(std::int64_t anchor) {
    bool const anchor_is_previous = anchor == step_ - 1;
    void* const next = loop_.states[step_ & 1];
    // Loaded whole, and not looked at until the loads of the pixels are under way too.
    auto const stored = reinterpret_cast<uint4 const*>(loop_.records)[tile_];

    auto const old = pixels::load(previous(), place_);
    auto const now =
        apply(Rule::passes == 1 ? previous() : loop_.between_passes, Rule::passes - 1, old);
    auto record = cuda::std::bit_cast<tile_record>(stored).as_of(anchor);
    if (!anchor_is_previous && !record.is_saved) {
      pixels::load(next, place_).store(loop_.anchor, place_);
      record.is_saved = true;
    }
    now.store(next, place_);

    if (unsigned const lanes = __ballot_sync(all_lanes, !now.has_bits_of(old)); lanes != 0) {
      if constexpr (Rule::is_gather) wake_near(lanes);
      if constexpr (can_diverge<pixel>) check_finite(now);
      auto const step = tally_step(now, blind(now, old));
      auto const peak = warp_max(step.peak);
      if (anchor_is_previous) {
        record.update(warp_sum(step.changed), peak);
      } else if (!record.absorbs(peak, loop_.comparison.tolerance)) {
        auto const drift = compare(now, blind(now, pixels::load(loop_.anchor, place_)));
        int const gain = record.update(warp_sum(drift.changed), warp_max(drift.peak));
        if (lane_number() == 0) sums_.anchor_gain += gain;
      }
    }
    if (lane_number() == 0) loop_.records[tile_] = record;
  }

 private:
  __device__ void const* previous() const { return loop_.states[~step_ & 1]; }

  /// The rule's pixels from `input`; those of `old` where it has no say.
  __device__ pixels apply(void const* input, int pass, pixels const& old) {
    auto const grid = grid_of(loop_);
    bool const is_inside = left_ >= radius && top_ >= radius &&
                           left_ + grid.columns.tile_pixels + radius <= loop_.width &&
                           top_ + grid.rows.tile_pixels + radius <= loop_.height;
    constexpr bool has_under = !std::is_same_v<under, no_image>;
    window<pixel, height, radius> state;
    window<under, height, radius> beneath;
    if (is_inside) {
      state.load(input, place_);
      if constexpr (has_under) beneath.load(loop_.under, place_);
    } else {
      state.load_at_edge(input, place_, loop_, Rule::edges);
      if constexpr (has_under) beneath.load_at_edge(loop_.under, place_, loop_, Rule::edges);
    }

    // The rule runs for the padding too, with no branch, but is never told a place out there.
    int const border = Rule::edges == edge_rule::fixed ? radius : 0;
    auto const within = [border](int at, int size) {
      return max(min(max(at, border), size - 1 - border), 0);
    };
    bool overreached = false;
    pixels now{};
    for_each_pixel<height>([&](int x, int y) {
      now.set(x, y,
              rule_(gpu::neighbourhood<pixel, under>{within(place_.x + x, loop_.width),
                                                     within(place_.y + y, loop_.height),
                                                     loop_.width,
                                                     loop_.height,
                                                     {state.centre(x, y), beneath.centre(x, y),
                                                      state.width, radius, &overreached}},
                    pass));
    });
    if (overreached) sums_.flags |= step_totals::overreached;
    if (is_inside) return now;
    for_each_pixel<height>([&](int x, int y) {
      if (min(place_.x + x, place_.y + y) < border || place_.x + x >= loop_.width - border ||
          place_.y + y >= loop_.height - border) {
        now.set(x, y, old(x, y));
      }
    });
    return now;
  }

  /// `then`, with the pixels of `now` wherever a change is to be ignored.
  __device__ pixels blind(pixels const& now, pixels then) const {
    if (loop_.ignored == nullptr) return then;
    auto const ignored = patch<std::uint8_t, height>::load(loop_.ignored, place_);
    for_each_pixel<height>([&](int x, int y) {
      if (ignored(x, y) != 0) then.set(x, y, now(x, y));
    });
    return then;
  }

  __device__ distances<work> between(pixel const& a, pixel const& b) const {
    return measure<work>(a, b, loop_.comparison.ignore_alpha);
  }

  struct difference {
    int changed;
    work peak;
  };

  __device__ difference compare(pixels const& now, pixels const& then) const {
    auto const limit = threshold<work>(loop_.comparison.tolerance);
    difference found{};
    for_each_pixel<height>([&](int x, int y) {
      work const peak = between(now(x, y), then(x, y)).peak;
      found.changed += peak > limit ? 1 : 0;
      found.peak = peak > found.peak ? peak : found.peak;
    });
    return found;
  }

  /// The same for a step that changed bits, which is also added to the sums.
  __device__ difference tally_step(pixels const& now, pixels const& then) {
    auto const found = compare(now, then);
    sums_.flags |= step_totals::bits_differ;
    sums_.changed += found.changed;
    sums_.peak = found.peak > sums_.peak ? found.peak : sums_.peak;
    if (loop_.comparison.sums_squares) {
      sum_type<work> squares = 0;
      for_each_pixel<height>(
          [&](int x, int y) { squares += between(now(x, y), then(x, y)).squares; });
      sums_.squares += static_cast<double>(squares);
    }
    return found;
  }

  __device__ void check_finite(pixels const& now) {
    bool finite = true;
    for_each_pixel<height>([&](int x, int y) { finite &= !has_diverged(now(x, y), pixel{}); });
    if (finite) return;
    auto const start = pixels::load(loop_.start, place_);
    for_each_pixel<height>([&](int x, int y) {
      if (has_diverged(now(x, y), start(x, y))) sums_.flags |= step_totals::diverged;
    });
  }

  /// Sets the alarm of each tile that can see the patch of one of these lanes.
  __device__ void wake_near(unsigned lanes) const {
    constexpr int reach = radius * Rule::passes;
    unsigned columns = lanes;
#pragma unroll
    for (int shift = warp_lanes / 2; shift >= lanes_across; shift /= 2) columns |= columns >> shift;
    columns &= (1U << lanes_across) - 1;
    auto const lowest = [](unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; };
    auto const highest = [](unsigned bits) { return 31 - __clz(static_cast<int>(bits)); };
    int const right = min(left_ + (highest(columns) + 1) * patch_width, loop_.width) - 1;
    int const bottom = min(top_ + (highest(lanes) / lanes_across + 1) * height, loop_.height) - 1;

    auto const grid = grid_of(loop_);
    auto const across = grid.columns.tiles_over(left_ + lowest(columns) * patch_width - reach,
                                                right + reach, Rule::edges);
    auto const down = grid.rows.tiles_over(top_ + lowest(lanes) / lanes_across * height - reach,
                                           bottom + reach, Rule::edges);
    // A tile is wider than any reach, so at most four columns of tiles can see it.
    int const column = lane_number() % 4;
    if (column >= across.count) return;
#pragma unroll 1
    for (int row = lane_number() / 4; row < down.count; row += warp_lanes / 4) {
      int const tile = grid.rows.tile_of(down, row) * grid.columns.tiles() +
                       grid.columns.tile_of(across, column);
      loop_.alarms[~step_ & 1][tile] = static_cast<std::uint32_t>(step_ + 1);
    }
  }

  loop_arguments const& loop_;
  Rule const& rule_;
  int tile_;
  std::int64_t step_;
  partial_totals<work>& sums_;
  int left_;
  int top_;
  patch_place place_;
};

}  // namespace pxcmp::detail
