#pragma once

#include <cuda_runtime_api.h>

/// Makes a CUDA runtime call, and throws a `device_error` that names it if it fails.
#define PXCMP_CUDA(function, ...) ::pxcmp::gpu::check(function(__VA_ARGS__), #function)

namespace pxcmp::gpu {

/// @throws device_error unless `status` is success.
void check(cudaError_t status, char const* call);

/// The number of GPUs.
/// @throws device_error that says why there is none.
[[nodiscard]] int count_devices();

/// @throws device_error that says why GPU number `device` cannot be used.
void require_device(int device);

[[nodiscard]] int device_attribute(cudaDeviceAttr attribute, int device);

/// Makes a GPU current, and gives the caller's back at the end.
class device_scope {
 public:
  explicit device_scope(int device);
  device_scope(device_scope const&) = delete;
  device_scope& operator=(device_scope const&) = delete;
  ~device_scope();

 private:
  int device_;
  int previous_ = 0;
};

}  // namespace pxcmp::gpu
