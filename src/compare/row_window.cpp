#include "compare/row_window.hpp"

#include <utility>

namespace pxcmp {

void row_window::append(strip const& more, pixel_layout const& layout, std::int64_t width,
                        std::int64_t keep_from) {
  if (more.top == 0 || more.bottom() > limit_) {
    // Twice the room needed, so that rows which wait for a tall block are seldom moved.
    auto const room = 2 * (more.bottom() - keep_from);
    auto moved = packed_strip(layout, width, keep_from, room, spare_);
    if (keep_from < more.top) {
      copy_rows(rows_of(rows_, layout, keep_from, more.top - keep_from), moved, layout, width);
    }
    limit_ = moved.bottom();
    rows_ = std::move(moved);
    std::swap(storage_, spare_);
  }
  rows_.rows = more.bottom() - rows_.top;
  copy_rows(more, rows_, layout, width);
}

}  // namespace pxcmp
