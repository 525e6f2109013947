#pragma once

#include <memory>
#include <vector>

#include "split/run_split.hpp"

namespace pxcmp {

/// An engine and a decoder for each video, kept from segment to segment. It examines one at a time.
class segment_worker {
 public:
  /// `job` must outlive the worker. With `on_gpu` it decodes on NVDEC until that fails, and
  /// otherwise on the CPU, with `decoder_threads` for each video.
  /// @throws device_error
  segment_worker(split_job const& job, comparator_settings settings, int decoder_threads,
                 bool on_gpu);

  /// The job's work on `part`. Once `is_unwanted` says so, it ends soon, with a result of no use.
  /// A failure of the GPU goes to the log of `engine`.
  [[nodiscard]] merge_step examine(segment const& part, std::function<bool()> const& is_unwanted,
                                   scan_engine const& engine);

 private:
  [[nodiscard]] merge_step decode(segment const& part, std::function<bool()> const& is_unwanted);

  split_job const& job_;
  scan_engine engine_;
  int decoder_threads_;
  std::vector<std::unique_ptr<io::gop_decoder>> decoders_;
  bool is_on_gpu_;
};

}  // namespace pxcmp
