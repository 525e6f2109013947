#include "compare/ignored_pixels.hpp"

#include <fmt/core.h>

#include "pxcmp/error.hpp"

namespace pxcmp {
namespace {

bool touches(rect const& area, extent size) {
  return intersection(area, {0, 0, size.width, size.height}).width > 0;
}

pixel_mask common_part(pixel_mask const& mask, frame_overlap const& frames) {
  if (mask.size() != frames.size_a && mask.size() != frames.size_b) {
    throw usage_error{fmt::format("the mask is {}x{}, but the image is {}x{}", mask.size().width,
                                  mask.size().height, frames.size_a.width, frames.size_a.height)};
  }
  auto const start = mask.size() == frames.size_a ? frames.start_a : frames.start_b;
  return mask.cropped({start.x, start.y, frames.size.width, frames.size.height});
}

}  // namespace

void ignored_pixels::update(compare_options const& options, frame_overlap const& frames) {
  if (!recipe_ && options.ignore.empty() && !options.mask) return;
  if (recipe_ && recipe_->frames == frames && recipe_->areas == options.ignore &&
      (options.mask ? recipe_->mask == *options.mask : !recipe_->mask)) {
    return;
  }
  *this = {};
  if (options.ignore.empty() && !options.mask) return;

  auto mask = options.mask ? common_part(*options.mask, frames) : pixel_mask{frames.size};
  for (auto const& area : options.ignore) {
    if (!touches(area, frames.size_a) && !touches(area, frames.size_b)) {
      throw usage_error{fmt::format("the ignored area {}x{}{:+}{:+} is outside the {}x{} image",
                                    area.width, area.height, area.x, area.y, frames.size_a.width,
                                    frames.size_a.height)};
    }
    mask.add(area);
  }
  count_ = mask.count();
  mask_ = std::make_shared<pixel_mask const>(std::move(mask));
  recipe_ = {frames, options.ignore, options.mask ? std::optional{*options.mask} : std::nullopt};
}

}  // namespace pxcmp
