// What the host and the scan kernels tell each other.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

#include "core/pixel_rule.hpp"

namespace pxcmp::gpu {

/// What a thread reads of each image at a time: three 16-byte loads, which the usual pixels fill
/// exactly.
inline constexpr int group_bytes = 48;
inline constexpr int group_words = group_bytes / 4;

/// Two strips of alike, interleaved samples, cut into groups: as many whole pixels as fit in
/// `group_bytes`.
///
/// A run is the whole strip if its rows have no gaps, and otherwise one row. Its last group may be
/// short.
struct packed_runs {
  std::byte const* a = nullptr;
  std::byte const* b = nullptr;
  std::int64_t stride_a = 0;
  std::int64_t stride_b = 0;
  std::int64_t runs = 0;
  std::int64_t run_pixels = 0;
  std::int64_t run_groups = 0;
  sample_type type = sample_type::u8;
  std::int32_t pixel_samples = 0;
  std::int32_t group_pixels = 0;
  /// The bytes of those pixels.
  std::int32_t group_step = 0;
  /// The pixels that `group_bytes` reach into.
  std::int32_t read_pixels = 0;
  /// Every group starts on a 16-byte boundary.
  bool is_aligned = false;
  /// For each pixel of a group, the bit whose number is that of its first sample.
  std::uint64_t pixel_starts = 0;
  /// The bits of a group that are compared: not padding, an ignored alpha or the next group.
  std::uint32_t compared[group_words] = {};
};

/// What the blocks of one launch share in device memory. Each launch leaves it as it found it.
struct scan_state;

struct scan_arguments {
  static constexpr int max_inline_channels = 4;

  /// With null `channels` where they fit in `inline_channels`, which saves an upload.
  paired_rows rows;
  channel_pair inline_channels[max_inline_channels];
  /// With no runs, pixels are read one sample at a time.
  packed_runs packed;
  bool in_doubles = false;
  bool first_only = false;
  /// For a plan of one channel: `changed` counts its stored samples, not the pixels that they
  /// cover.
  bool counts_samples = false;
  scan_state* state = nullptr;
  /// In pinned host memory; scan_answer.hpp gives the format.
  std::uint64_t* answer = nullptr;

  /// The most pixels that a thread takes at a time.
  [[nodiscard]] PXCMP_HOST_DEVICE int cell_pixels() const {
    return packed.runs > 0 ? packed.group_pixels : 1;
  }
};

[[nodiscard]] std::size_t scan_state_bytes();
void reset_state_async(scan_state* state, cudaStream_t stream);

/// Queues the scan on the current device, which has `multiprocessors` of them.
void scan_async(scan_arguments const& arguments, int multiprocessors, cudaStream_t stream);

}  // namespace pxcmp::gpu
