#pragma once

#include <cstdint>
#include <deque>

#include "io/ffmpeg/handles.hpp"

namespace pxcmp::io::video {

/// Gives each decoded frame its timestamp, also where the container has none for it.
class frame_clock {
 public:
  /// AVI has a row of time slots, which the frames take in the order of showing, whichever packet
  /// lies in each.
  explicit frame_clock(bool has_slots) : has_slots_{has_slots} {}

  /// Takes each packet that goes to the decoder.
  void add(AVPacket const& packet);

  /// Takes each frame in turn. `delay` is how many the decoder holds back to reorder them.
  /// `AV_NOPTS_VALUE` if no frame so far had a time.
  [[nodiscard]] std::int64_t stamp_of(AVFrame const& picture, int delay);

 private:
  [[nodiscard]] std::int64_t take_slot(AVFrame const& picture, int delay);

  bool has_slots_;
  std::deque<std::int64_t> free_slots_;
  /// The latest frame's stamp, and the step to it.
  std::int64_t latest_ = AV_NOPTS_VALUE;
  std::int64_t interval_ = 1;
};

}  // namespace pxcmp::io::video
