// What the host and the loop's kernel share. The host does not know the pixel's type.
#pragma once

#include <cstdint>

#include "pxcmp/detail/fused_judge.hpp"
#include "pxcmp/detail/tile_grid.hpp"

namespace pxcmp::detail {

inline constexpr int warp_lanes = 32;
/// One block stays on each multiprocessor from the first step to the last.
inline constexpr int loop_block_threads = 512;
/// Blocks take turns at runs of this many tiles, so that a front is spread over all of them.
inline constexpr int tiles_per_run = 4;
/// The most steps in one slice.
inline constexpr int history_length = 8192;

/// A warp computes one tile, and each of its lanes a patch that fits in registers.
struct tile_shape {
  static constexpr int patch_width = 4;
  int patch_height;
  int lanes_across;

  PXCMP_HOST_DEVICE constexpr explicit tile_shape(std::int64_t pixel_bytes)
      : patch_height{pixel_bytes <= 4   ? 4
                     : pixel_bytes <= 8 ? 2
                                        : 1},
        lanes_across{pixel_bytes == 1 ? 16 : 8} {}

  [[nodiscard]] PXCMP_HOST_DEVICE constexpr tile_grid grid(int width, int height) const {
    return {{width, lanes_across * patch_width},
            {height, warp_lanes / lanes_across * patch_height}};
  }
};

/// What a loop carries from one step to the next. Every block works out its own, equal, copy.
struct loop_progress {
  fused_judge judge;
  loop_slice slice;
  bool slice_ended = false;
  /// A 16-byte word in which the state last differed from the checkpoint.
  std::uint64_t mismatch = 0;
};

/// The host writes this before a slice and reads it afterwards.
struct loop_control {
  loop_progress progress;
  /// The GPU's clock at the start of the slice, in nanoseconds; 0 until it was read.
  std::uint64_t clock_origin = 0;
  /// Blocks that have come to a barrier, ever, and how many had when the last launch ended.
  std::uint32_t arrivals = 0;
  std::uint32_t earlier_arrivals = 0;

  /// Used in turn: one is being summed, one may still be read, and one is being cleared.
  struct alignas(128) step_slot {
    step_totals totals;
    /// A search for a new mismatch leaves its number plus 1 here.
    std::uint64_t found = 0;
  };
  step_slot slots[3];

  [[nodiscard]] PXCMP_HOST_DEVICE step_slot& slot_of(std::int64_t step) { return slots[step % 3]; }
};

/// Every image is padded with zeros to whole tiles, and all have the same pitch in pixels.
struct loop_arguments {
  int width;
  int height;
  int pitch;
  /// The length of a state, in 16-byte words.
  std::uint64_t state_words;
  /// State `n` lies in `states[n % 2]`.
  void* states[2];
  void* anchor;
  void* checkpoint;
  /// These four are null where the step, the pixel or the options have no use for them.
  void* between_passes;
  void const* start;
  void const* under;
  std::uint8_t const* ignored;

  tile_record* records;
  /// A tile is awake for step `n` if its entry in `alarms[n % 2]` is `n`, cut to 32 bits.
  std::uint32_t* alarms[2];
  loop_control* control;
  /// The totals of step `n` lie at `n % history_length`.
  step_totals* history;
  fused_comparison comparison;
};

}  // namespace pxcmp::detail
