#include "io/heif/canvas.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "io/parts/strips.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io::heif {
namespace {

/// Gives each of `count` pixels from `first` on a sample of its own. No codec here has a sample for
/// more than two pixels of a row.
void spread_row(std::byte const* row, plane_layout plane, std::int64_t first, std::int64_t count,
                std::uint8_t* out) {
  int const bytes = plane.pixel_bytes;
  auto const* in = reinterpret_cast<std::uint8_t const*>(row) + (first >> plane.shift_x) * bytes;
  if (plane.shift_x == 0) {
    std::copy_n(in, count * bytes, out);
  } else if (first % 2 == 0) {
    double_samples(in, bytes, count, out);
  } else {
    double_samples(in + bytes, bytes, count - 1, std::copy_n(in, bytes, out));
  }
}

template <class Sample>
void stretch_row(std::uint8_t* row, std::int64_t count, int max) {
  int const black = 16 * (max + 1) / 256;
  int const range = 219 * (max + 1) / 256;
  for (auto* at = row; count > 0; --count, at += sizeof(Sample)) {
    int const level = std::clamp(load<Sample>(at) - black, 0, range);
    store(at, static_cast<Sample>((level * max + range / 2) / range));
  }
}

}  // namespace

frame blank_like(frame_header const& model, extent size) {
  frame canvas{model};
  canvas.header.size = size;
  for (auto& plane : canvas.header.layout.planes) {
    plane.repeat_x <<= std::exchange(plane.shift_x, 0);
    plane.repeat_y <<= std::exchange(plane.shift_y, 0);
  }
  canvas.pixels = blank_frame(canvas.header);
  return canvas;
}

void forget_shared_samples(frame& canvas) {
  for (auto& plane : canvas.header.layout.planes) plane.repeat_x = plane.repeat_y = 1;
}

void paste(frame const& part, point corner, frame const& canvas) {
  auto const left = std::max<std::int64_t>(corner.x, 0);
  auto const count = std::min(corner.x + part.header.size.width, canvas.header.size.width) - left;
  auto const bottom = std::min(corner.y + part.header.size.height, canvas.header.size.height);
  for (std::size_t i = 0; i < part.pixels.planes.size() && count > 0; ++i) {
    auto const plane = part.header.layout.planes[i];
    auto const [data, stride] = part.pixels.planes[i];
    for (auto y = std::max<std::int64_t>(corner.y, 0); y < bottom; ++y) {
      spread_row(data + ((y - corner.y) >> plane.shift_y) * stride, plane, left - corner.x, count,
                 row_to_fill(canvas.pixels, y, i) + left * plane.pixel_bytes);
    }
  }
}

frame cropped(frame const& whole, rect area, input_file const& file) {
  if (area.x < 0 || area.y < 0 || area.width < 1 || area.height < 1 ||
      area.x + area.width > whole.header.size.width ||
      area.y + area.height > whole.header.size.height) {
    file.fail("damaged HEIF: an image is smaller than its header says");
  }
  auto part = blank_like(whole.header, {area.width, area.height});
  paste(whole, {-area.x, -area.y}, part);
  if (area.x % 2 != 0 || area.y % 2 != 0) forget_shared_samples(part);
  return part;
}

void add_alpha(frame& colour, frame const& alpha, input_file const& file) {
  auto& layout = colour.header.layout;
  if (layout.channels.back().name == alpha_name) {
    file.fail("cannot compare a HEIF grid that has alpha both as a whole and tile by tile");
  }
  if (alpha.header.size != colour.header.size) {
    file.fail("cannot compare HEIF whose alpha has another size than its colour");
  }
  auto channel = alpha.header.layout.channels[0];
  layout.planes.push_back(alpha.header.layout.planes[channel.plane]);
  colour.pixels.planes.push_back(alpha.pixels.planes[channel.plane]);
  channel.name = std::string{alpha_name};
  channel.plane = static_cast<std::int32_t>(layout.planes.size()) - 1;
  layout.channels.push_back(channel);
  using owners = std::array<std::shared_ptr<void const>, 2>;
  colour.pixels.owner = std::make_shared<owners>(owners{colour.pixels.owner, alpha.pixels.owner});
}

bool are_equal(frame const& a, frame const& b) {
  auto const size = a.header.size;
  auto const& layout = a.header.layout;
  if (size != b.header.size || layout != b.header.layout ||
      a.header.orientation != b.header.orientation) {
    return false;
  }
  for (std::size_t i = 0; i < layout.planes.size(); ++i) {
    auto const [data_a, stride_a] = a.pixels.planes[i];
    auto const [data_b, stride_b] = b.pixels.planes[i];
    auto const bytes = layout.planes[i].row_bytes(size.width);
    for (std::int64_t y = 0; y < layout.planes[i].rows(0, size.height); ++y) {
      if (std::memcmp(data_a + y * stride_a, data_b + y * stride_b, bytes) != 0) return false;
    }
  }
  return true;
}

frame full_range_luma(frame const& limited) {
  auto const size = limited.header.size;
  auto copy = blank_like(limited.header, size);
  paste(limited, {}, copy);
  auto const& luma = copy.header.layout.channels[0];
  auto* const stretch =
      luma.type == sample_type::u8 ? stretch_row<std::uint8_t> : stretch_row<std::uint16_t>;
  stretch(row_to_fill(copy.pixels, 0, luma.plane), size.pixels(), static_cast<int>(luma.max));
  return copy;
}

}  // namespace pxcmp::io::heif
