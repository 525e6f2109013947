#include "io/heif/properties.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/heif/canvas.hpp"
#include "io/heif/items.hpp"
#include "io/parts/byte_reader.hpp"
#include "io/upright.hpp"

namespace pxcmp::io::heif {
namespace {

/// A clean aperture gives its size, and how far its centre is from the image's, as fractions.
rect read_aperture(byte_reader in, extent whole) {
  std::array<double, 4> values{};
  for (auto& value : values) {
    auto const numerator = static_cast<std::int32_t>(in.big(4));
    value = static_cast<double>(numerator) / std::max(in.big(4), 1U);
  }
  auto const start = [&](std::int64_t side, int i) {
    return static_cast<std::int64_t>(
        std::floor((static_cast<double>(side) - values[i]) / 2 + values[i + 2]));
  };
  return {start(whole.width, 0), start(whole.height, 1), std::llround(values[0]),
          std::llround(values[1])};
}

/// With H.273's identity matrix, the planes hold G, B and R.
void name_rgb_planes(frame_header& header) {
  auto& layout = header.layout;
  if (layout.model != colour_model::yuv || header.yuv.matrix != 0) return;
  layout.model = colour_model::rgb;
  std::rotate(layout.channels.begin(), layout.channels.begin() + 2, layout.channels.begin() + 3);
  for (int i = 0; i < 3; ++i) layout.channels[i].name = "RGB"[i];
}

}  // namespace

bool is_alpha(std::vector<box> const& properties, input_file& file) {
  return std::any_of(properties.begin(), properties.end(), [&file](box const& kind) {
    return (kind.type == "auxC" || kind.type == "auxi") &&
           (file.holds(kind.start + 4, "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha") ||
            file.holds(kind.start + 4, "urn:mpeg:hevc:2015:auxid:1"));
  });
}

int orientation_of(std::vector<box> const& properties, input_file& file) {
  // What each orientation becomes after one more step.
  constexpr std::array turned_left{8, 5, 6, 7, 4, 1, 2, 3};
  constexpr std::array top_for_bottom{4, 3, 2, 1, 8, 7, 6, 5};
  constexpr std::array left_for_right{2, 1, 4, 3, 6, 5, 8, 7};
  int orientation = 1;
  for (auto const& property : properties) {
    if (property.type != "irot" && property.type != "imir") continue;
    int const value = byte_reader{file, property.start}.byte();
    if (property.type == "imir") {
      orientation = ((value & 1) == 0 ? top_for_bottom : left_for_right)[orientation - 1];
    } else {
      for (int turns = value & 3; turns > 0; --turns) orientation = turned_left[orientation - 1];
    }
  }
  return orientation;
}

void read_tags(std::vector<box> const& properties, input_file& file, frame_header& header) {
  auto& tags = header.tags;
  for (auto const& property : properties) {
    byte_reader in{file, property.start};
    if (property.type == "pasp") {
      double const across = in.big(4);
      double const down = in.big(4);
      if (across > 0 && down > 0) tags.pixel_aspect = across / down;
    }
    if (property.type != "colr" || property.end < property.start + 4) continue;
    if (in.text(4) == "nclx") {
      tags.colour.primaries = static_cast<int>(in.big(2));
      tags.colour.transfer = static_cast<int>(in.big(2));
      header.yuv = {static_cast<int>(in.big(2)), (in.byte() & 0x80) != 0};
    } else {
      tags.colour.set_profile(read_contents(file, {{"", in.position(), property.end}}));
    }
  }
  tags.colour.could_be_stated = true;
  tags.full_range = header.yuv.full_range;
}

frame finished(frame picture, std::vector<box> const& properties, int orientation,
               input_file& file) {
  auto const size = picture.header.size;
  if (auto const* const aperture = find_box(properties, "clap")) {
    picture = cropped(picture, read_aperture(byte_reader{file, aperture->start}, size), file);
  } else if (orientation != 1) {  // Subsampled planes cannot be turned.
    picture = cropped(picture, {0, 0, size.width, size.height}, file);
  }
  picture.header.orientation = orientation;
  auto const [width, height] = picture.header.size;
  if (orientation != 1 && (width % 2 != 0 || height % 2 != 0)) forget_shared_samples(picture);
  if (swaps_axes(orientation)) {
    for (auto& plane : picture.header.layout.planes) std::swap(plane.repeat_x, plane.repeat_y);
  }
  name_rgb_planes(picture.header);
  return picture;
}

}  // namespace pxcmp::io::heif
