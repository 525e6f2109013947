#include "gpu/gpu_module.hpp"

#include "core/module.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::gpu {

gpu_module const& load_gpu_module() {
#if PXCMP_HAS_CUDA
  try {
    static auto const& module = load_module<gpu_module const&()>("cuda")();
    return module;
  } catch (error const& failure) {
    throw device_error{std::string{"no usable GPU: "} + failure.what()};
  }
#else
  throw device_error{"no usable GPU: this pxcmp was built without CUDA"};
#endif
}

}  // namespace pxcmp::gpu
