#include <algorithm>

#include "gpu/cuda_call.hpp"
#include "gpu/scan_state.cuh"

namespace pxcmp::gpu {
namespace {

// Blocks stay resident and stride over the cells, so that few of them meet at the end.
// The shapes leave each thread the registers that it needs: 80, or 128 with doubles.
template <class Cells>
constexpr bool in_doubles = std::is_floating_point_v<typename Cells::work>;
template <class Cells>
constexpr int statistics_threads = in_doubles<Cells> ? 256 : 384;
constexpr int statistics_blocks_per_sm = 2;
constexpr int search_threads = 256;
constexpr int search_blocks_per_sm = 3;

__global__ void reset_kernel(scan_state* state) {
  state->of_block[threadIdx.x] = {};
  if (threadIdx.x != 0) return;
  state->progress = 0;
  state->pooled = {};
}

template <class Cells>
__global__ void __launch_bounds__(statistics_threads<Cells>, statistics_blocks_per_sm)
    statistics_kernel(__grid_constant__ scan_arguments const arguments) {
  using work = typename Cells::work;
  constexpr int threads = statistics_threads<Cells>;
  Cells const cells{arguments};
  tally<work> counts;
  auto const count = Cells::count(arguments);
  auto const step = std::int64_t{gridDim.x} * threads;
  for (auto cell = std::int64_t{blockIdx.x} * threads + threadIdx.x; cell < count; cell += step) {
    cells.add(cell, counts);
  }

  bool const differs = merge_block<threads>(counts);
  if (differs && threadIdx.x == 0) pool(*arguments.state, counts);
  if (is_last_with_news(arguments, threadIdx.x == 0, differs)) {
    publish<threads>(arguments, take_pooled<threads, work>(*arguments.state));
  }
}

template <class Cells>
__global__ void __launch_bounds__(search_threads, search_blocks_per_sm)
    first_change_kernel(__grid_constant__ scan_arguments const arguments) {
  // The block's flag: the first of its threads that saw a change.
  __shared__ unsigned finder;
  if (threadIdx.x == 0) finder = search_threads;
  __syncthreads();

  Cells const cells{arguments};
  auto& earliest = arguments.state->pooled.first;
  tally<typename Cells::work> counts;
  auto const count = Cells::count(arguments);
  auto const step = std::int64_t{gridDim.x} * search_threads;
  for (auto tile = std::int64_t{blockIdx.x} * search_threads; tile < count; tile += step) {
    // Blocks run in no fixed order, so this one may quit only for a change before its next tile.
    auto const known = threadIdx.x == 0 ? static_cast<long long volatile&>(earliest) : no_index;
    if (tile + threadIdx.x < count) cells.add(tile + threadIdx.x, counts);
    bool const found = counts.first != no_index;
    if (found) atomicMin(&finder, threadIdx.x);
    if (__syncthreads_or(found || (known != no_index && known < cells.start(tile + step)))) break;
  }

  bool const differs = __syncthreads_or(counts.peak > 0) != 0;
  if (threadIdx.x == finder) atomicMin(&earliest, counts.first);
  if (is_last_with_news(arguments, threadIdx.x == finder % search_threads, differs)) {
    // A search has no sums, so the pool for whole numbers serves every sample type.
    publish<search_threads>(arguments,
                            take_pooled<search_threads, std::uint32_t>(*arguments.state));
  }
}

template <class Cells>
void launch(scan_arguments const& arguments, int multiprocessors, cudaStream_t stream) {
  auto const blocks = [&](int threads, int per_sm) {
    auto const needed = (Cells::count(arguments) + threads - 1) / threads;
    return static_cast<unsigned>(
        std::min<std::int64_t>({needed, multiprocessors * per_sm, max_blocks}));
  };
  if (arguments.first_only) {
    first_change_kernel<Cells>
        <<<blocks(search_threads, search_blocks_per_sm), search_threads, 0, stream>>>(arguments);
  } else {
    constexpr int threads = statistics_threads<Cells>;
    statistics_kernel<Cells>
        <<<blocks(threads, statistics_blocks_per_sm), threads, 0, stream>>>(arguments);
  }
  check(cudaGetLastError(), "launching the scan");
}

}  // namespace

std::size_t scan_state_bytes() { return sizeof(scan_state); }

void reset_state_async(scan_state* state, cudaStream_t stream) {
  reset_kernel<<<1, max_blocks, 0, stream>>>(state);
  check(cudaGetLastError(), "launching a kernel");
}

void scan_async(scan_arguments const& arguments, int multiprocessors, cudaStream_t stream) {
  auto* chosen =
      arguments.in_doubles ? launch<pixel_cells<double>> : launch<pixel_cells<std::uint32_t>>;
  if (arguments.packed.runs > 0) {
    chosen = with_stored_type(arguments.packed.type,
                              []<class Stored>(Stored) { return &launch<group_cells<Stored>>; });
  }
  chosen(arguments, multiprocessors, stream);
}

}  // namespace pxcmp::gpu
