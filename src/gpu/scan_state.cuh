// How the blocks of a launch pool what they found, and how the last one hands it to the host.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "gpu/cells.cuh"
#include "pxcmp/gpu/atomics.cuh"

namespace pxcmp::gpu {

/// No launch has more blocks.
inline constexpr int max_blocks = 1024;

struct scan_state {
  unsigned finished_blocks = 0;
  /// The global flag: some block saw samples that differ.
  unsigned differs = 0;

  /// Whole numbers are pooled with atomics, whose order cannot change the result.
  struct pooled_counts {
    unsigned long long changed = 0;
    long long first = no_index;
    bounds box;
    max_with_index<std::uint16_t> worst;
    unsigned long long sum = 0;
    unsigned long long squares = 0;
  } pooled;

  /// A double and its index do not fit in one atomic, and the order of sums matters.
  tally<double> of_block[max_blocks];
};

/// The merge of every thread's tally, in thread 0.
template <int Threads, class Work>
__device__ tally<Work> merge_block(tally<Work> const& mine) {
  using reduction = cub::BlockReduce<tally<Work>, Threads>;
  __shared__ typename reduction::TempStorage storage;
  return reduction{storage}.Reduce(mine, [](tally<Work> one, tally<Work> const& other) {
    one.merge(other);
    return one;
  });
}

__device__ inline void pool(scan_state& state, tally<std::uint32_t> const& counts) {
  auto& pooled = state.pooled;
  atomicAdd(&pooled.sum, counts.sum);
  atomicAdd(&pooled.squares, counts.squares);
  pooled.worst.offer(counts.peak, counts.worst);
  if (counts.changed == 0) return;
  atomicAdd(&pooled.changed, counts.changed);
  atomicMin(&pooled.first, counts.first);
  atomicMin(&pooled.box.left, counts.box.left);
  atomicMin(&pooled.box.top, counts.box.top);
  atomicMax(&pooled.box.right, counts.box.right);
  atomicMax(&pooled.box.bottom, counts.box.bottom);
}

__device__ inline void pool(scan_state& state, tally<double> const& counts) {
  state.of_block[blockIdx.x] = counts;
}

/// Every thread calls this once its block has pooled what it found; `wrote` is true in each thread
/// that wrote to the state. Returns true in the last block, and only if there is something to say.
__device__ inline bool is_last_with_news(scan_arguments const& arguments, bool wrote) {
  auto& state = *arguments.state;
  if (wrote) {
    atomicOr(&state.differs, 1);
    __threadfence();
  }
  __syncthreads();
  bool news = false;
  // The count wraps to 0 by itself, ready for the next launch.
  if (threadIdx.x == 0 && atomicInc(&state.finished_blocks, gridDim.x - 1) == gridDim.x - 1) {
    __threadfence();
    news = atomicExch(&state.differs, 0) != 0;
    if (!news) static_cast<scan_answer volatile*>(arguments.answer)->ready = scan_answer::all_equal;
  }
  return __syncthreads_or(news) != 0;
}

/// What all blocks pooled, in thread 0. The state is left empty.
template <int Threads, class Work>
__device__ tally<Work> take_pooled(scan_state& state) {
  tally<Work> counts;
  if constexpr (std::is_integral_v<Work>) {
    if (threadIdx.x != 0) return counts;
    auto const pooled = state.pooled;
    state.pooled = {};
    counts.add_changes(static_cast<std::int64_t>(pooled.changed), pooled.first, pooled.box);
    counts.add_distances({pooled.worst.value(), pooled.sum, pooled.squares}, pooled.worst.index());
    return counts;
  } else {
    for (auto block = threadIdx.x; block < gridDim.x; block += Threads) {
      counts.merge(state.of_block[block]);
      state.of_block[block] = {};
    }
    return merge_block<Threads>(counts);
  }
}

/// Looks up the samples at the first and worst pixels, and sends thread 0's `counts` to the host.
template <class Work>
__device__ void publish(scan_arguments const& arguments, tally<Work> const& counts) {
  __shared__ std::int64_t first;
  __shared__ std::int64_t worst;
  __shared__ double peak;
  __shared__ int worst_offset;
  auto& answer = *arguments.answer;
  if (threadIdx.x == 0) {
    first = counts.first;
    worst = counts.worst;
    peak = counts.peak;
    worst_offset = worst_slack;
  }
  __syncthreads();

  // One thread for each pixel that may be the worst, and one in a warp of its own for the first.
  auto const rows = rows_in(arguments);
  int const offset = static_cast<int>(threadIdx.x);
  bool const tries_worst = offset < worst_slack && worst < rows.end_index() - offset;
  bool const takes_first = offset == 64 && first != no_index;
  sample_pair samples;
  if (tries_worst || takes_first) {
    samples = takes_first ? rows.first_changed_channel(first) : rows.worst_channel(worst + offset);
  }
  if (tries_worst && distance(samples.a, samples.b) == peak && !rows.ignores(worst + offset)) {
    atomicMin(&worst_offset, offset);
  }
  __syncthreads();

  if (takes_first) answer.first = samples;
  if (tries_worst && offset == worst_offset) answer.worst = samples;
  if (threadIdx.x == 0) {
    auto const exact_worst = worst == no_index ? no_index : worst + worst_offset;
    answer.whole = {counts.changed, counts.first, counts.box, peak, exact_worst};
    if constexpr (std::is_integral_v<Work>) {
      answer.whole.sum = counts.sum;
      answer.whole.squares = counts.squares;
    } else {
      answer.sum = counts.sum;
      answer.squares = counts.squares;
    }
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence_system();
    static_cast<scan_answer volatile&>(answer).ready = scan_answer::filled;
  }
}

}  // namespace pxcmp::gpu
