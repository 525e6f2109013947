#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "compare/engine.hpp"
#include "split/segments.hpp"

namespace pxcmp {

/// What a thread has for its work on one segment.
struct segment_work {
  segment const& part;
  /// For each video; none if the segment is equal.
  std::span<segment_frames> frames;
  /// The thread's own, and the stream on which it may read frames in device memory.
  scan_engine& engine;
  cuda_stream stream;
};

/// Adds what was found in a segment to the whole. Returns whether to go on.
using segment_result = std::function<bool()>;

struct split_job {
  /// One or two.
  std::vector<io::gop_reader*> videos;
  std::optional<std::int64_t> expected_frames;
  /// The first segment may well settle it.
  bool may_stop_early = false;
  /// Results hold their segments' frames. Only a GPU has room for those, so the CPU takes no part.
  bool keeps_frames = false;
  /// The comparison must convert YUV, which only the host does.
  bool needs_host_frames = false;
  /// Runs on many threads at once, and again for a segment on which the GPU failed.
  std::function<segment_result(segment_work const&)> examine;
};

/// Decodes the videos' segments on the CPU and, where `engine` allow it and it pays, on NVDEC too.
/// Their results, and their failures, reach the calling thread in the order of the frames.
/// @throws cannot_split, file_error, device_error, usage_error
void run_split(scan_engine const& engine, split_job const& job);

}  // namespace pxcmp
