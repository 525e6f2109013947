#pragma once

#include <cstdint>

#include "core/backend.hpp"
#include "gpu/resources.hpp"
#include "gpu/scan_launch.hpp"

namespace pxcmp::gpu {

/// The host's end of scan_answer.hpp, for one scan at a time.
class answer_box {
 public:
  /// Marks the words pending, and returns them for `scan_arguments::answer`.
  [[nodiscard]] std::uint64_t* prepare(scan_arguments const& arguments);

  /// Waits for the scan that was launched on `on` with `arguments`. `channels` are its channels, in
  /// host memory.
  [[nodiscard]] scan_result read(scan_arguments const& arguments, channel_pair const* channels,
                                 cudaStream_t on);

 private:
  void wait_for(std::int64_t begin, std::int64_t end, cudaStream_t on);

  pinned_buffer<std::uint64_t> words_;
  std::int64_t size_ = 0;
  /// The words from here on are still pending.
  std::int64_t used_ = 0;
};

}  // namespace pxcmp::gpu
