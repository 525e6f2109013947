#include "converge/memory/builtin_rules.hpp"
#include "converge/memory/loop_kernels.hpp"
#include "gpu/cuda_call.hpp"
#include "pxcmp/gpu/loop.cuh"

namespace pxcmp::memory {
namespace {

__global__ void repeat_until_slice_ends(cudaGraphConditionalHandle repeats,
                                        detail::loop_control const* control) {
  cudaGraphSetConditional(repeats, control->progress.slice_ended ? 0 : 1);
}

}  // namespace

detail::gpu_step builtin_gpu_step(builtin_step step, pixel_format format) {
  return with_builtin_rule(step, format, []<class Rule>(Rule) {
    return detail::gpu_step{.kernel = detail::kernel_for<Rule>(), .passes = Rule::passes};
  });
}

void repeat_until_slice_ends_async(cudaGraphConditionalHandle repeats,
                                   detail::loop_control const* control, cudaStream_t stream) {
  repeat_until_slice_ends<<<1, 1, 0, stream>>>(repeats, control);
  PXCMP_CUDA(cudaGetLastError);
}

}  // namespace pxcmp::memory
