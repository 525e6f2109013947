#include "io/video/nvdec_device.hpp"

#include <bit>

#include <fmt/core.h>

#include "pxcmp/error.hpp"

namespace pxcmp::io::video {
namespace {

/// The library stays loaded for the rest of the process.
template <class Functions>
Functions const& load(int (*loader)(Functions**, void*), char const* library) {
  static Functions const* const loaded = [loader] {
    Functions* functions = nullptr;
    loader(&functions, nullptr);
    return functions;
  }();
  if (loaded == nullptr) throw device_error{fmt::format("NVDEC: cannot load {}", library)};
  return *loaded;
}

}  // namespace

nvdec_device::nvdec_device(int number, std::size_t frame_bytes)
    : cuda{load(cuda_load_functions, "libcuda.so.1")},
      cuvid{load(cuvid_load_functions, "libnvcuvid.so.1")},
      frame_bytes_{frame_bytes} {
  check(cuda.cuInit(0), "cuInit");
  CUdevice device = 0;
  check(cuda.cuDeviceGet(&device, number), "cuDeviceGet");
  // Like the CUDA runtime, it never lets go: making the context again takes a third of a second.
  check(cuda.cuDevicePrimaryCtxRetain(&context_, device), "cuDevicePrimaryCtxRetain");
}

nvdec_device::~nvdec_device() {
  scope const current{*this};
  for (auto const buffer : spare_buffers_) cuda.cuMemFree(buffer);
}

void nvdec_device::check(CUresult status, char const* call) const {
  if (status == CUDA_SUCCESS) return;
  char const* cause = nullptr;
  cuda.cuGetErrorString(status, &cause);
  throw device_error{fmt::format("NVDEC: {}: {}", call, cause != nullptr ? cause : "failed")};
}

std::shared_ptr<std::byte> nvdec_device::take_buffer() {
  CUdeviceptr buffer = 0;
  if (std::scoped_lock const lock{mutex_}; spare_buffers_.empty()) {
    check(cuda.cuMemAlloc(&buffer, frame_bytes_), "cuMemAlloc");
  } else {
    buffer = spare_buffers_.back();
    spare_buffers_.pop_back();
  }
  return {std::bit_cast<std::byte*>(buffer), [self = shared_from_this(), buffer](std::byte*) {
            std::scoped_lock const lock{self->mutex_};
            self->spare_buffers_.push_back(buffer);
          }};
}

}  // namespace pxcmp::io::video
