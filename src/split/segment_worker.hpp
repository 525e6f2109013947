#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "split/segment_pool.hpp"

namespace pxcmp {

/// One thread's engine and decoders, which it keeps from segment to segment.
class segment_worker {
 public:
  /// `job` must outlive the worker. `decoder_threads` is for each decoder on the CPU.
  segment_worker(split_job const& job, comparator_settings settings, int decoder_threads);

  /// Decodes on NVDEC from now on, until that fails.
  /// @throws device_error
  void use_gpu();

  /// The job's work on `part`. Once `abandoned` is set, it ends soon, with a result of no use.
  [[nodiscard]] segment_result examine(segment const& part, std::atomic<bool> const& abandoned,
                                       scan_engine const& engine);

 private:
  [[nodiscard]] segment_result decode(segment const& part, std::atomic<bool> const& abandoned);

  split_job const& job_;
  scan_engine engine_;
  int decoder_threads_;
  std::vector<std::unique_ptr<io::gop_decoder>> decoders_;
  bool is_on_gpu_ = false;
};

}  // namespace pxcmp
