// The CUDA driver and its video library, which are loaded on first use.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

// The loader would print to standard error.
#define FFNV_LOG_FUNC(...)
#define FFNV_DEBUG_LOG_FUNC(...)
#include <ffnvcodec/dynlink_loader.h>

namespace pxcmp::io::video {

/// A GPU's primary context, which the CUDA runtime uses too, and buffers for frames of one size.
/// Thread-safe. Every failure is a `device_error`.
class nvdec_device : public std::enable_shared_from_this<nvdec_device> {
 public:
  /// While one of these lives, the context is the thread's.
  class scope {
   public:
    explicit scope(nvdec_device const& device) : cuda_{device.cuda} {
      cuda_.cuCtxPushCurrent(device.context_);
    }
    scope(scope const&) = delete;
    scope& operator=(scope const&) = delete;
    ~scope() { cuda_.cuCtxPopCurrent(nullptr); }

   private:
    CudaFunctions const& cuda_;
  };

  /// The one that is in use for such frames on that GPU, or else a new one.
  [[nodiscard]] static std::shared_ptr<nvdec_device> shared(int number, std::size_t frame_bytes);

  nvdec_device(int number, std::size_t frame_bytes);
  nvdec_device(nvdec_device const&) = delete;
  nvdec_device& operator=(nvdec_device const&) = delete;
  ~nvdec_device();

  void check(CUresult status, char const* call) const;

  /// Device memory that is used again once its last owner has gone. Call it inside a `scope`.
  [[nodiscard]] std::shared_ptr<std::byte> take_buffer();

  CudaFunctions const& cuda;
  CuvidFunctions const& cuvid;

 private:
  CUcontext context_ = nullptr;
  std::size_t frame_bytes_;
  std::mutex mutex_;
  std::vector<CUdeviceptr> allocations_;
  std::vector<CUdeviceptr> spare_buffers_;
};

}  // namespace pxcmp::io::video
