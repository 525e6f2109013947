#include "loops/gpu_loops.hpp"

#include "core/module.hpp"
#include "gpu/gpu_module.hpp"

namespace pxcmp::loops {

gpu_loops const& load_gpu_loops() {
#if !PXCMP_HAS_CUDA
  static_cast<void>(gpu::load_gpu_module());  // It throws, and says why.
#endif
  try {
    static auto const& module = load_module<gpu_loops const&()>("cuda_loops")();
    return module;
  } catch (error const& failure) {
    throw device_error{failure.what()};
  }
}

}  // namespace pxcmp::loops
