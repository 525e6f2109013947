// Movable owners of CUDA's resources, each made on the current device.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "gpu/cuda_call.hpp"
#include "pxcmp/image_view.hpp"

namespace pxcmp::gpu {

/// A stream that does not wait for the default one.
class stream {
 public:
  stream() {
    cudaStream_t handle = nullptr;
    PXCMP_CUDA(cudaStreamCreateWithFlags, &handle, cudaStreamNonBlocking);
    handle_.reset(handle);
  }

  [[nodiscard]] cudaStream_t get() const { return handle_.get(); }
  void synchronize() const { PXCMP_CUDA(cudaStreamSynchronize, get()); }

 private:
  struct deleter {
    void operator()(cudaStream_t handle) const { cudaStreamDestroy(handle); }
  };
  std::unique_ptr<CUstream_st, deleter> handle_;
};

/// Uninitialised room for `T`s, in device memory or in pinned host memory that kernels can reach.
template <class T, memory_space Space>
class buffer {
 public:
  buffer() = default;
  explicit buffer(std::size_t count) { reserve(count); }

  /// Makes room for `count` elements. If it has to grow, the contents are lost.
  T* reserve(std::size_t count) {
    if (data_ && count <= capacity_) return data();
    data_.reset();
    void* block = nullptr;
    if constexpr (Space == memory_space::device) {
      PXCMP_CUDA(cudaMalloc, &block, count * sizeof(T));
    } else {
      PXCMP_CUDA(cudaMallocHost, &block, count * sizeof(T));
    }
    data_.reset(static_cast<T*>(block));
    capacity_ = count;
    return data();
  }

  /// Queues a copy of `values` to the start of the buffer. Pageable `values` may be changed as soon
  /// as this returns; pinned ones only once the stream has passed the copy.
  T* assign_async(std::span<T const> values, cudaStream_t on) {
    PXCMP_CUDA(cudaMemcpyAsync, reserve(values.size()), values.data(), values.size_bytes(),
               cudaMemcpyDefault, on);
    return data();
  }

  [[nodiscard]] T* data() const { return data_.get(); }

 private:
  struct deleter {
    void operator()(T* block) const {
      Space == memory_space::device ? cudaFree(block) : cudaFreeHost(block);
    }
  };
  std::unique_ptr<T, deleter> data_;
  std::size_t capacity_ = 0;
};

template <class T>
using device_buffer = buffer<T, memory_space::device>;
template <class T>
using pinned_buffer = buffer<T, memory_space::host>;

}  // namespace pxcmp::gpu
