// The kernel that runs a loop without the host: step, barrier, judge, and round again.
#pragma once

#include <cstdint>

#include <cuda/atomic>

#include "pxcmp/detail/tile_step.cuh"

namespace pxcmp::detail {

template <class T>
__device__ auto on_device(T& value) {
  return cuda::atomic_ref<T, cuda::thread_scope_device>{value};
}

/// One block's part in a loop. All of its threads make every call together.
template <class Rule>
class block_loop {
  using work = typename tile_step<Rule>::work;
  static constexpr int warps = loop_block_threads / warp_lanes;
  static_assert(warps <= warp_lanes, "one warp gathers what all warps found, a lane for each");
  static_assert(Rule::passes == 1 || Rule::passes == 2);
  static_assert(Rule::radius >= 0 && Rule::radius <= max_radius, "the radius must be 0 to 8");

 public:
  struct shared_memory {
    loop_progress progress;
    /// A bit for each of the tiles that are being swept.
    unsigned awake[warps];
    partial_totals<work> sums[warps];
    bool mismatch_is_gone;
  };

  __device__ block_loop(loop_arguments const& loop, Rule const& rule, shared_memory& shared)
      : loop_{loop}, rule_{rule}, shared_{shared}, arrivals_{loop.control->earlier_arrivals} {}

  __device__ void run() {
    if (threadIdx.x == 0) shared_.progress = loop_.control->progress;
    step_ = loop_.control->progress.judge.policy.step() + 1;
    find_awake(step_, 0);
    __syncthreads();
    for (bool goes_on = true; goes_on; ++step_) {
      make_state();
      judge_state();
      if (shared_.progress.judge.renews_checkpoint()) renew_checkpoint();
      goes_on = Rule::is_gather && !shared_.progress.slice_ended;
    }
    if (blockIdx.x != 0 || threadIdx.x != 0) return;
    loop_.control->progress = shared_.progress;
    loop_.control->earlier_arrivals = arrivals_;
  }

 private:
  __device__ static int warp_number() { return static_cast<int>(threadIdx.x / warp_lanes); }
  /// The last warp is the least likely to have tiles or alarms to look at.
  __device__ static bool is_judging_warp() { return warp_number() == warps - 1; }

  __device__ auto& slot_of(std::int64_t step) const { return loop_.control->slot_of(step); }

  /// Tile number `n` of this block's own.
  __device__ static int own_tile(int n) {
    return static_cast<int>((n / tiles_per_run * gridDim.x + blockIdx.x) * tiles_per_run +
                            n % tiles_per_run);
  }
  __device__ bool owns(int n) const {
    return own_tile(n) < tile_step<Rule>::grid_of(loop_).tiles();
  }

  /// Waits for every block, and makes all that they wrote visible.
  __device__ void barrier() {
    __syncthreads();
    arrive_and_wait();
  }

  /// The same, once the block's own threads have met.
  __device__ void arrive_and_wait() {
    arrivals_ += gridDim.x;
    if (threadIdx.x == 0) {
      auto const arrived = on_device(loop_.control->arrivals);
      arrived.fetch_add(1, cuda::memory_order_release);
      // The difference stays right when the count wraps round.
      while (static_cast<int>(arrived.load(cuda::memory_order_acquire) - arrivals_) < 0) continue;
    }
    __syncthreads();
  }

  /// Each thread looks at the alarm of one tile, from the block's own number `first` on.
  __device__ void find_awake(std::int64_t step, int first) {
    int const n = first + static_cast<int>(threadIdx.x);
    bool const is_awake =
        owns(n) && (!Rule::is_gather || step == 1 ||
                    loop_.alarms[step & 1][own_tile(n)] == static_cast<std::uint32_t>(step));
    unsigned const bits = __ballot_sync(all_lanes, is_awake);
    if (lane_number() == 0) shared_.awake[warp_number()] = bits;
  }

  /// Deals the tiles that `find_awake` found to the warps, so that none waits while another has
  /// two.
  template <class Visit>
  __device__ void deal_awake(int first, Visit visit) const {
    unsigned const bits = lane_number() < warps ? shared_.awake[lane_number()] : 0;
    int through = __popc(bits);
#pragma unroll
    for (int distance = 1; distance < warp_lanes; distance *= 2) {
      int const before = __shfl_up_sync(all_lanes, through, distance);
      if (lane_number() >= distance) through += before;
    }
    int const count = __shfl_sync(all_lanes, through, warp_lanes - 1);
    for (int dealt = warp_number(); dealt < count; dealt += warps) {
      // Each step starts where the last one ended, with the pixels that are still in the cache.
      int const rank = (step_ & 1) != 0 ? dealt : count - 1 - dealt;
      int const word = __popc(__ballot_sync(all_lanes, through <= rank));
      int const from_top = __shfl_sync(all_lanes, through, word) - rank;
      int const at_or_above = __popc(shared_.awake[word] >> lane_number());
      int const bit = __popc(__ballot_sync(all_lanes, at_or_above >= from_top)) - 1;
      visit(own_tile(first + word * warp_lanes + bit));
    }
  }

  /// Visits all of the block's tiles that are awake.
  template <class Visit>
  __device__ void sweep(bool is_first_sweep, Visit visit) {
    bool const takes_rounds = owns(loop_block_threads);
    for (int first = 0; owns(first); first += loop_block_threads) {
      if (takes_rounds && (first > 0 || !is_first_sweep)) {
        __syncthreads();
        find_awake(step_, first);
        __syncthreads();
      }
      deal_awake(first, visit);
    }
  }

  __device__ void make_state() {
    partial_totals<work> sums{};
    if constexpr (Rule::passes == 2) {
      sweep(true, [&](int tile) {
        tile_step<Rule>{loop_, rule_, tile, step_, sums}.run_first_of_two_passes();
      });
      barrier();
    }
    sweep(Rule::passes == 1, [&](int tile) {
      tile_step<Rule>{loop_, rule_, tile, step_, sums}.run_last_pass(
          shared_.progress.judge.policy.anchor());
    });

    bool const with_squares = loop_.comparison.sums_squares;
    if (__any_sync(all_lanes, sums.flags != 0) != 0) sums = sums.over_warp(with_squares);
    if (lane_number() == 0) shared_.sums[warp_number()] = sums;
    if (blockIdx.x == 0 && threadIdx.x == loop_block_threads - 1) keep_books();
    __syncthreads();
    if (warp_number() == 0) {
      sums = lane_number() < warps ? shared_.sums[lane_number()] : partial_totals<work>{};
      sums = sums.over_warp(with_squares);
      if (threadIdx.x == 0 && sums.flags != 0) add_to_totals(sums);
    }
    arrive_and_wait();
  }

  /// One clock serves all blocks, since they must all take the same decision.
  __device__ void keep_books() const {
    std::uint64_t nanoseconds = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    auto& origin = loop_.control->clock_origin;
    if (origin == 0) origin = nanoseconds;
    slot_of(step_).totals.time =
        shared_.progress.slice.start_time + 1e-9 * static_cast<double>(nanoseconds - origin);
    slot_of(step_ + 1) = {};
  }

  __device__ void add_to_totals(partial_totals<work> const& sums) const {
    constexpr auto relaxed = cuda::memory_order_relaxed;
    auto& totals = slot_of(step_).totals;
    if (sums.changed != 0) on_device(totals.changed).fetch_add(sums.changed, relaxed);
    if (sums.anchor_gain != 0) on_device(totals.anchor_gain).fetch_add(sums.anchor_gain, relaxed);
    if (sums.squares != 0) atomicAdd(&totals.squares, sums.squares);
    // Doubles that are not negative have the order of their bits.
    atomicMax(reinterpret_cast<long long*>(&totals.peak), __double_as_longlong(sums.peak));
    if (sums.changed == 0 || sums.flags != step_totals::bits_differ) {
      on_device(totals.flags).fetch_or(sums.flags, relaxed);
    }
  }

  __device__ bool differs_from_checkpoint(std::uint64_t word) const {
    auto const now = static_cast<uint4 const*>(loop_.states[step_ & 1])[word];
    auto const then = static_cast<uint4 const*>(loop_.checkpoint)[word];
    return ((now.x ^ then.x) | (now.y ^ then.y) | (now.z ^ then.z) | (now.w ^ then.w)) != 0;
  }

  /// Every block judges for itself, which spares a barrier. A cycle is ruled out by one place that
  /// differs from the checkpoint, and the place that did so last time nearly always does again.
  __device__ void judge_state() {
    if (is_judging_warp()) {
      auto const totals = slot_of(step_).totals;
      auto const near_mismatch =
          shared_.progress.mismatch / warp_lanes * warp_lanes + lane_number();
      bool const differs = __any_sync(all_lanes, differs_from_checkpoint(near_mismatch)) != 0;
      if (lane_number() == 0) {
        shared_.mismatch_is_gone = !differs && shared_.progress.judge.needs_checkpoint(totals);
        if (!shared_.mismatch_is_gone) observe(totals, false);
      }
    }
    find_awake(step_ + 1, 0);
    __syncthreads();
    if (shared_.mismatch_is_gone) search_for_mismatch();
  }

  __device__ void search_for_mismatch() {
    auto& slot = slot_of(step_);
    std::uint64_t word = first_word();
    while (word < loop_.state_words && !differs_from_checkpoint(word)) word += word_stride();
    auto const found = across_warp<std::uint64_t>(word < loop_.state_words ? word + 1 : 0,
                                                  [](auto a, auto b) { return a > b ? a : b; });
    if (lane_number() == 0 && found != 0) {
      on_device(slot.found).fetch_max(found, cuda::memory_order_relaxed);
    }
    barrier();
    if (threadIdx.x == 0) {
      if (slot.found != 0) shared_.progress.mismatch = slot.found - 1;
      observe(slot.totals, slot.found == 0);
    }
    __syncthreads();
  }

  __device__ void observe(step_totals const& totals, bool equals_checkpoint) const {
    auto& progress = shared_.progress;
    progress.judge.observe(totals, equals_checkpoint, loop_.comparison.allowed);
    progress.slice_ended = progress.judge.ends(progress.slice, totals.time);
    if (blockIdx.x == 0 && loop_.comparison.sums_squares)
      loop_.history[step_ % history_length] = totals;
  }

  __device__ void renew_checkpoint() {
    barrier();  // A slower block may still be reading the old one.
    for (auto word = first_word(); word < loop_.state_words; word += word_stride()) {
      static_cast<uint4*>(loop_.checkpoint)[word] =
          static_cast<uint4 const*>(loop_.states[step_ & 1])[word];
    }
  }

  __device__ static std::uint64_t first_word() {
    return blockIdx.x * loop_block_threads + threadIdx.x;
  }
  __device__ static std::uint64_t word_stride() { return gridDim.x * loop_block_threads; }

  loop_arguments const& loop_;
  Rule const& rule_;
  shared_memory& shared_;
  /// What the count of arrivals is once every block has come to the latest barrier.
  std::uint32_t arrivals_;
  /// The number of the state being made.
  std::int64_t step_ = 0;
};

/// Runs one slice of a loop. The launch must be cooperative, so that all blocks run at once.
template <class Rule>
__global__ void __launch_bounds__(loop_block_threads, 1)
    loop_kernel(__grid_constant__ loop_arguments const loop, __grid_constant__ Rule const rule) {
  using shared_memory = typename block_loop<Rule>::shared_memory;
  // As bytes, because shared memory cannot run a constructor.
  alignas(shared_memory) __shared__ unsigned char bytes[sizeof(shared_memory)];
  block_loop<Rule>{loop, rule, *reinterpret_cast<shared_memory*>(bytes)}.run();
}

/// A user's function from a neighbourhood to a pixel, as a rule.
template <class Pixel, class Under, int Radius, edge_rule Edges, class Step>
struct gather_rule {
  using pixel = Pixel;
  using under = Under;
  static constexpr int radius = Radius;
  static constexpr edge_rule edges = Edges;
  static constexpr int passes = 1;
  static constexpr bool is_gather = true;

  Step step;

  __device__ Pixel operator()(gpu::neighbourhood<Pixel, Under> const& around, int /*pass*/) const {
    return step(around);
  }
};

/// Takes what a user's kernels drew, which it is given as its second image, for the next state.
/// Any pixel may have changed, so no tile sleeps, and each launch makes one step.
template <class Pixel>
struct adopting_rule {
  using pixel = Pixel;
  using under = Pixel;
  static constexpr int radius = 0;
  static constexpr edge_rule edges = edge_rule::clamp;
  static constexpr int passes = 1;
  static constexpr bool is_gather = false;

  __device__ Pixel operator()(gpu::neighbourhood<Pixel, Pixel> const& around, int /*pass*/) const {
    return around.under();
  }
};

}  // namespace pxcmp::detail
