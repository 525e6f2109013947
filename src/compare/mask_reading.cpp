// The ways to make a pixel_mask from an image.

#include <algorithm>
#include <vector>

#include "core/channel_plan.hpp"
#include "io/open_source.hpp"
#include "pxcmp/error.hpp"
#include "pxcmp/pixel_mask.hpp"

namespace pxcmp {
namespace {

/// Adds the painted pixels of one strip. Opaque black is not painted, or an RGBA mask would cover
/// the whole image.
void add_painted(pixel_mask& mask, channel_plan const& plan, strip const& pixels) {
  std::vector<channel_pair> channels;
  plan.bind(pixels, pixels, channels);
  auto const width = mask.size().width;
  std::vector<std::uint8_t> coloured(width);
  std::vector<std::uint8_t> visible(width);
  for (auto y = pixels.top; y < pixels.bottom(); ++y) {
    std::fill(coloured.begin(), coloured.end(), 0);
    std::fill(visible.begin(), visible.end(), 1);
    for (std::size_t c = 0; c < channels.size(); ++c) {
      bool const is_alpha = plan.channels[c].name == alpha_name;
      auto const channel = channels[c].a;
      auto const* const row = channel.address({0, y}, pixels.top);
      with_stored_type(channel.type, [&]<class Stored>(Stored) {
        for (std::int64_t x = 0; x < width; ++x) {
          bool const set = value_of(load<Stored>(row + (x >> channel.shift_x) * channel.step)) != 0;
          (is_alpha ? visible[x] &= set : coloured[x] |= set);
        }
      });
    }
    for (std::int64_t x = 0; x < width; ++x) {
      if ((coloured[x] & visible[x]) != 0) mask.add(point{x, y});
    }
  }
}

channel_plan plan_alone(pixel_layout const& layout) {
  return *plan_channels(layout, layout, false);
}

}  // namespace

pixel_mask pixel_mask::from_image(image_view const& image) {
  if (image.memory != memory_space::host) throw usage_error{"a mask must be in host memory"};
  auto const whole = frame_of(image);
  pixel_mask mask{image.size};
  add_painted(mask, plan_alone(whole.header.layout), whole.pixels);
  return mask;
}

pixel_mask pixel_mask::from_file(std::string const& name, read_options const& reading) {
  auto const source = io::open_source({std::make_shared<io::input_file>(name), reading});
  auto const header = *source->next_frame();
  auto const model = header.layout.model;
  if (model != colour_model::grey && model != colour_model::rgb) {
    throw file_error{name, "a mask must be a grey or RGB image"};
  }
  auto const plan = plan_alone(header.layout);
  pixel_mask mask{header.size};
  byte_buffer storage;
  for (std::int64_t row = 0; row < header.size.height;) {
    auto const pixels = source->read_strip(storage);
    add_painted(mask, plan, pixels);
    row = pixels.bottom();
  }
  if (source->next_frame()) throw file_error{name, "a mask must have one frame, and this has more"};
  return mask;
}

}  // namespace pxcmp
