#include <algorithm>

#include "picture/display.hpp"
#include "picture/overlay.hpp"
#include "picture/styles.hpp"

namespace pxcmp::picture {

void draw_mask(scene const& shown, picture_file& file) {
  auto const canvas = shown.places.canvas;
  auto const common = shown.places.common();
  file.start(canvas, 1);
  std::vector<std::uint8_t> row(canvas.width);
  for (std::int64_t y = 0; y < canvas.height; ++y) {
    std::fill(row.begin(), row.end(), 0);
    for (auto const& place : shown.places.frames) {
      if (has_row(place, y)) std::fill_n(&row[place.x], place.width, 255);
    }
    if (has_row(common, y)) std::fill_n(&row[common.x], common.width, 0);
    shown.changed.for_each_run(y - common.y, [&](std::int64_t x, int count) {
      std::fill_n(&row[common.x + x], count, 255);
    });
    file.add_row(row.data());
  }
}

void draw_side_by_side(scene const& shown, picture_file& file) {
  scene_rows rows{shown};
  auto const places = placement::apart(shown.headers);
  auto const common = shown.places.common();
  std::array<std::optional<display>, 2> displays;
  overlay boxes;
  for (int side = 0; side < 2; ++side) {
    if (!shown.headers[side]) continue;
    displays[side].emplace(*shown.headers[side]);
    auto const& compared_at = shown.places.frames[side];
    point const corner{places.frames[side].x + common.x - compared_at.x, common.y - compared_at.y};
    for (auto const& each : shown.regions) {
      boxes.add_box(moved(each.box, corner), places.frames[side], line_scale(shown.places.canvas));
    }
  }

  file.start(places.canvas, 3);
  std::vector<colour> row(places.canvas.width);
  for (std::int64_t y = 0; y < places.canvas.height; ++y) {
    fill(row, backdrop);
    for (int side = 0; side < 2; ++side) {
      auto const& place = places.frames[side];
      if (!has_row(place, y)) continue;
      displays[side]->rgb(rows.holding(side, y), {0, y}, place.width, bytes_of(&row[place.x]));
    }
    boxes.paint(y, row);
    file.add_row(bytes_of(row.data()));
  }
}

}  // namespace pxcmp::picture
