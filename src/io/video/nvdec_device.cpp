#include "io/video/nvdec_device.hpp"

#include <algorithm>
#include <bit>
#include <map>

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

std::shared_ptr<nvdec_device> nvdec_device::shared(int number, std::size_t frame_bytes) {
  static std::mutex mutex;
  static std::map<std::pair<int, std::size_t>, std::weak_ptr<nvdec_device>> in_use;
  std::scoped_lock const lock{mutex};
  auto& known = in_use[{number, frame_bytes}];
  auto device = known.lock();
  if (!device) known = device = std::make_shared<nvdec_device>(number, frame_bytes);
  return device;
}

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
  for (auto const start : allocations_) cuda.cuMemFree(start);
}

void nvdec_device::check(CUresult status, char const* call) const {
  if (status == CUDA_SUCCESS) return;
  char const* cause = nullptr;
  cuda.cuGetErrorString(status, &cause);
  throw device_error{fmt::format("NVDEC: {}: {}", call, cause != nullptr ? cause : "failed")};
}

std::shared_ptr<std::byte> nvdec_device::take_buffer() {
  // Each allocation is a slow call to the driver, which all sessions wait for.
  constexpr std::size_t allocation_bytes = 64 << 20;
  std::scoped_lock const lock{mutex_};
  if (spare_buffers_.empty()) {
    auto const count = std::max<std::size_t>(allocation_bytes / frame_bytes_, 1);
    CUdeviceptr start = 0;
    check(cuda.cuMemAlloc(&start, count * frame_bytes_), "cuMemAlloc");
    allocations_.push_back(start);
    for (std::size_t i = 0; i < count; ++i) spare_buffers_.push_back(start + i * frame_bytes_);
  }
  auto const buffer = spare_buffers_.back();
  spare_buffers_.pop_back();
  return {std::bit_cast<std::byte*>(buffer), [self = shared_from_this(), buffer](std::byte*) {
            std::scoped_lock const returning{self->mutex_};
            self->spare_buffers_.push_back(buffer);
          }};
}

}  // namespace pxcmp::io::video
