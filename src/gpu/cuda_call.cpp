#include "gpu/cuda_call.hpp"

#include <fmt/core.h>

#include "pxcmp/error.hpp"

namespace pxcmp::gpu {

void check(cudaError_t status, char const* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would report this failure as its own.
  throw device_error{fmt::format("GPU: {} failed: {}", call, cudaGetErrorString(status))};
}

int count_devices() {
  int count = 0;
  auto const status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return count;
  // The runtime calls a missing driver an old one.
  int driver = 0;
  cudaDriverGetVersion(&driver);
  throw device_error{fmt::format("no usable GPU: {}", driver == 0 ? "no NVIDIA driver is installed"
                                                                  : cudaGetErrorString(status))};
}

void require_device(int device) {
  if (int const count = count_devices(); device < 0 || device >= count) {
    throw device_error{
        fmt::format("there is no cuda:{}; the last GPU is cuda:{}", device, count - 1)};
  }
}

int device_attribute(cudaDeviceAttr attribute, int device) {
  int value = 0;
  PXCMP_CUDA(cudaDeviceGetAttribute, &value, attribute, device);
  return value;
}

device_scope::device_scope(int device) : device_{device} {
  PXCMP_CUDA(cudaGetDevice, &previous_);
  if (previous_ != device_) PXCMP_CUDA(cudaSetDevice, device_);
}

device_scope::~device_scope() {
  if (previous_ != device_) cudaSetDevice(previous_);
}

}  // namespace pxcmp::gpu
