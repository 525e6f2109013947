#include "picture/scene.hpp"

#include <algorithm>

namespace pxcmp::picture {
namespace {

placement around(rect const& a, rect const& b) {
  return {{std::max(right_of(a), right_of(b)), std::max(bottom_of(a), bottom_of(b))}, {a, b}};
}

}  // namespace

placement placement::apart(header_pair const& headers) {
  auto const a = headers[0] ? headers[0]->size : extent{};
  auto const b = headers[1] ? headers[1]->size : extent{};
  auto const gap = headers[0] && headers[1] ? std::max<std::int64_t>(8, a.width / 100) : 0;
  return around({0, 0, a.width, a.height}, {a.width + gap, 0, b.width, b.height});
}

placement placement::stacked(frame_header const& a, frame_header const& b) {
  point const corner{std::min(a.origin.x, b.origin.x), std::min(a.origin.y, b.origin.y)};
  auto const place = [&](frame_header const& frame) {
    return rect{frame.origin.x - corner.x, frame.origin.y - corner.y, frame.size.width,
                frame.size.height};
  };
  return around(place(a), place(b));
}

// Marked as live, the sources are not read beyond this frame.
scene_rows::scene_rows(scene const& shown)
    : threads_{shown.frames[0].is_held() && shown.frames[1].is_held() ? 1 : shown.threads},
      files_{{shown.frames[0].again(), true}, {shown.frames[1].again(), true}, threads_},
      cursors_{file_cursor{files_, 0}, file_cursor{files_, 1}} {
  for (int side = 0; side < 2; ++side) {
    auto const& expected = shown.headers[side];
    if (!expected) continue;
    auto& cursor = cursors_[side];
    if (!cursor.next_frame() || cursor.header().size != expected->size ||
        cursor.header().layout != expected->layout) {
      shown.frames[side].file().fail("file changed while it was being read");
    }
  }
}

}  // namespace pxcmp::picture
