#include "gpu/gpu_module.hpp"

#include "core/module.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::gpu {

gpu_module const& load_gpu_module() {
#if PXCMP_HAS_CUDA
  static auto const& module = load_module<gpu_module const&()>("cuda")();
  return module;
#else
  throw device_error{"no usable GPU: this pxcmp was built without CUDA"};
#endif
}

}  // namespace pxcmp::gpu
