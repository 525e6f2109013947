// The kernels that the build compiles for loops.
#pragma once

#include <cuda_runtime_api.h>

#include "pxcmp/converge.hpp"
#include "pxcmp/detail/gpu_step.hpp"
#include "pxcmp/detail/loop_arguments.hpp"

namespace pxcmp::loops {

[[nodiscard]] detail::gpu_step builtin_gpu_step(builtin_step step, pixel_format format);

/// Queues a kernel that turns a copy of the latest state into one of the anchor, which is older by
/// two steps or more.
void restore_anchor_async(detail::loop_arguments const& loop, std::int64_t anchor,
                          std::int64_t pixel_bytes, void* state, cudaStream_t stream);

/// Queues a kernel that ends a graph's WHILE node once the slice has ended.
void repeat_until_slice_ends_async(cudaGraphConditionalHandle repeats,
                                   detail::loop_control const* control, cudaStream_t stream);

}  // namespace pxcmp::loops
