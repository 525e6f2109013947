#pragma once

#include <fmt/core.h>

#include "print/progress_line.hpp"
#include "pxcmp/compare.hpp"

namespace pxcmp::app {

/// Has work with these settings show on `line`, which must outlive it, how many frames are done.
inline void show_frames(progress_line& line, comparator_settings& settings) {
  if (!line.enabled() || settings.log) return;
  settings.progress = [&line](frame_count const& count) {
    line.update([&] {
      if (count.expected < count.done) return fmt::format("frame {}", count.done);
      return fmt::format("frame {} of {} ({}%)", count.done, *count.expected,
                         100 * count.done / *count.expected);
    });
  };
}

}  // namespace pxcmp::app
