#include "picture/crops.hpp"

#include <algorithm>
#include <string>

namespace pxcmp::picture {
namespace {

using std::int64_t;

/// So many regions get crops even if the picture has to grow for them; more only if they fit.
constexpr std::size_t least_crops = 3;
constexpr std::size_t most_crops = 6;

/// The pixels shown round a region at least.
constexpr int64_t context = 6;

/// The largest enlarged crop.
extent room_for(extent canvas, std::size_t crops) {
  auto const width = std::clamp<int64_t>(canvas.width / 3, 320, 960);
  // Each crop comes twice, with headings.
  auto const share = canvas.height * 2 / 5 / static_cast<int64_t>(crops);
  return {width, std::clamp<int64_t>(share, 100, width * 2 / 5)};
}

int64_t zoom_for(rect const& region, extent canvas, extent room) {
  auto const to_fit = [&](int64_t width, int64_t height) {
    return std::min(room.width / width, room.height / height);
  };
  // More would leave too little context, unless all of the image is in view anyway.
  constexpr int64_t most = 6;
  constexpr int64_t most_for_icons = 24;
  return std::max({int64_t{1},
                   std::min(most, to_fit(region.width + 2 * context, region.height + 2 * context)),
                   std::min(most_for_icons, to_fit(canvas.width, canvas.height))});
}

/// The part of `box`, no larger than `window`, with the most changes.
rect busiest_part(pixel_bits changed, rect const& box, extent window) {
  rect best = box;
  int64_t most = -1;
  auto const width = std::min(box.width, window.width);
  auto const height = std::min(box.height, window.height);
  for (auto y = box.y; y < bottom_of(box); y += height) {
    for (auto x = box.x; x < right_of(box); x += width) {
      rect const part{std::min(x, right_of(box) - width), std::min(y, bottom_of(box) - height),
                      width, height};
      if (auto const count = changed.count_in(part); count > most) {
        most = count;
        best = part;
      }
    }
  }
  return best;
}

}  // namespace

crop_panel::crop_panel(scene const& shown)
    : shown_{shown},
      text_scale_{line_scale(shown.places.canvas) + 1},
      heading_height_{overlay::label_size("", text_scale_).height + 2 * text_scale_},
      margin_{3 * text_scale_} {
  auto const canvas = shown.places.canvas;
  auto const wanted = std::min(shown.regions.size(), most_crops);
  if (wanted == 0) return;
  auto const room = room_for(canvas, wanted);
  int64_t height = 0;
  for (std::size_t i = 0; i < wanted; ++i) {
    auto next = frame(i, room);
    if (i >= least_crops && height + height_of(next) > canvas.height) break;
    height += height_of(next);
    crops_.push_back(std::move(next));
  }
  size_ = {room.width + 2 * margin_, std::max(height, canvas.height)};
  arrange();
  for (auto const& pair : crops_) annotate(pair);
}

crop_panel::crop crop_panel::frame(std::size_t index, extent room) const {
  auto const canvas = shown_.places.canvas;
  auto const common = shown_.places.common();
  auto const& box = shown_.regions[index].box;
  crop pair{index + 1, moved(box, {common.x, common.y})};
  pair.zoom = zoom_for(box, canvas, room);
  extent const window{std::min(room.width / pair.zoom, canvas.width),
                      std::min(room.height / pair.zoom, canvas.height)};
  auto const part = moved(busiest_part(shown_.changed, box, window), {common.x, common.y});
  pair.source = {
      std::clamp<int64_t>(part.x - (window.width - part.width) / 2, 0, canvas.width - window.width),
      std::clamp<int64_t>(part.y - (window.height - part.height) / 2, 0,
                          canvas.height - window.height),
      window.width, window.height};
  pair.pixels.fill(std::vector<colour>(window.pixels(), backdrop));
  return pair;
}

int64_t crop_panel::height_of(crop const& pair) const {
  return 2 * (heading_height_ + pair.source.height * pair.zoom + margin_);
}

rect crop_panel::place_of(crop const& pair, int side) const {
  return {margin_, pair.top + side * height_of(pair) / 2 + heading_height_,
          pair.source.width * pair.zoom, pair.source.height * pair.zoom};
}

void crop_panel::arrange() {
  std::stable_sort(crops_.begin(), crops_.end(),
                   [](crop const& a, crop const& b) { return a.source.y < b.source.y; });
  int64_t free_from = 0;
  for (auto& pair : crops_) {
    pair.top = std::max(free_from, pair.source.y + (pair.source.height - height_of(pair)) / 2);
    free_from = pair.top + height_of(pair);
  }
  auto free_until = size_.height;
  for (auto pair = crops_.rbegin(); pair != crops_.rend(); ++pair) {
    free_until = pair->top = std::min(pair->top, free_until - height_of(*pair));
  }
}

void crop_panel::annotate(crop const& pair) {
  auto const number = std::to_string(pair.number);
  auto const seen = moved(intersection(pair.region, pair.source), {-pair.source.x, -pair.source.y});
  for (int side = 0; side < 2; ++side) {
    auto const place = place_of(pair, side);
    point const corner{margin_, place.y - heading_height_ + text_scale_};
    notes_.add_label(corner, number, text_scale_, region_colour);
    notes_.add_label({corner.x + overlay::label_size(number + ' ', text_scale_).width, corner.y},
                     side == 0 ? "before" : "after", text_scale_, backdrop);
    // Bars in the margin point to the region, and leave its pixels as they are.
    auto const bar = 2 * text_scale_;
    notes_.add({place.x + seen.x * pair.zoom, bottom_of(place), seen.width * pair.zoom, bar},
               region_colour);
    notes_.add({place.x - bar, place.y + seen.y * pair.zoom, bar, seen.height * pair.zoom},
               region_colour);
  }
}

int64_t crop_panel::lookahead() const {
  int64_t rows = 0;
  // Enlarged rows follow no faster than their sources, so a crop's first row decides.
  for (auto const& pair : crops_) rows = std::max(rows, pair.source.y - place_of(pair, 0).y);
  return rows;
}

bool crop_panel::needs(int64_t y) const {
  return std::any_of(crops_.begin(), crops_.end(),
                     [y](crop const& pair) { return has_row(pair.source, y); });
}

void crop_panel::take(int side, int64_t y, strip const& rows, display& colours) {
  auto const& place = shown_.places.frames[side];
  for (auto& pair : crops_) {
    auto const& source = pair.source;
    auto const part = intersection(source, {place.x, y, place.width, 1});
    if (part.width == 0) continue;
    auto& first = pair.pixels[side][(y - source.y) * source.width + part.x - source.x];
    colours.rgb(rows, {part.x - place.x, y - place.y}, part.width, bytes_of(&first));
  }
}

void crop_panel::paint(int64_t y, colour_row row) {
  fill(row, backdrop);
  for (auto const& pair : crops_) {
    for (int side = 0; side < 2; ++side) {
      auto const place = place_of(pair, side);
      if (!has_row(place, y)) continue;
      auto const* const from = &pair.pixels[side][(y - place.y) / pair.zoom * pair.source.width];
      for (int64_t x = 0; x < pair.source.width; ++x) {
        std::fill_n(&row[place.x + x * pair.zoom], pair.zoom, from[x]);
      }
    }
  }
  notes_.paint(y, row);
}

}  // namespace pxcmp::picture
