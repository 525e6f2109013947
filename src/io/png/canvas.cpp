#include "io/png/canvas.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "io/parts/strips.hpp"

namespace pxcmp::io::png {
namespace {

using disposal = frame_control::disposal;

/// The "over" operator on straight alpha, rounded to the nearest.
template <class Sample, int Channels>
void blend(std::byte const* in, std::int64_t width, std::uint64_t opaque, std::byte* out) {
  std::array<Sample, Channels> front{};
  std::array<Sample, Channels> back{};
  for (std::int64_t x = 0; x < width; ++x, in += sizeof front, out += sizeof front) {
    std::memcpy(front.data(), in, sizeof front);
    if (front.back() == 0) continue;
    if (front.back() != opaque) {
      std::memcpy(back.data(), out, sizeof back);
      auto const front_weight = front.back() * opaque;
      auto const back_weight = (opaque - front.back()) * back.back();
      auto const weight = front_weight + back_weight;
      for (int i = 0; i < Channels - 1; ++i) {
        front[i] = (front[i] * front_weight + back[i] * back_weight + weight / 2) / weight;
      }
      front.back() = (weight + opaque / 2) / opaque;
    }
    std::memcpy(out, front.data(), sizeof front);
  }
}

auto blender_for(pixel_layout const& layout) {
  bool const grey = layout.model == colour_model::grey;
  if (layout.channels.back().type == sample_type::u16) {
    return grey ? blend<std::uint16_t, 2> : blend<std::uint16_t, 4>;
  }
  return grey ? blend<std::uint8_t, 2> : blend<std::uint8_t, 4>;
}

}  // namespace

void canvas::draw(image_decoder& images, frame_control const& control) {
  auto const& layout = images.layout();
  auto const area = control.area;
  bool const is_first = !shown_;
  if (is_first) {
    size_ = images.info().size;
    pixel_bytes_ = layout.planes.front().pixel_bytes;
    pixels_.reset(size_.pixels() * pixel_bytes_);
    if (extent{area.width, area.height} != size_) std::memset(pixels_.data(), 0, pixels_.size());
  } else {
    dispose(*shown_);
  }
  shown_ = control;
  if (control.afterwards == disposal::restore) {
    if (is_first) shown_->afterwards = disposal::clear;
    if (!is_first) save(area);
  }

  // Over nothing, blending would only lose the colour under transparent pixels.
  bool const blends = control.blends && !is_first;
  for (std::int64_t y = 0; y < area.height;) {
    auto const rows = images.read(decoded_);
    auto const* in = rows.planes.front().data;
    for (; y < rows.bottom(); ++y, in += rows.planes.front().stride) {
      if (blends) {
        blender_for(layout)(in, area.width, layout.channels.back().max, at(area.x, area.y + y));
      } else {
        std::memcpy(at(area.x, area.y + y), in, area.width * pixel_bytes_);
      }
    }
  }
}

strip canvas::read(std::int64_t top, byte_buffer& storage) const {
  auto const stride = size_.width * pixel_bytes_;
  auto const count = std::clamp<std::int64_t>(strip_bytes / stride, 1, size_.height - top);
  std::memcpy(storage.reset(count * stride).data(), at(0, top), count * stride);
  return {top, count, {{storage.data(), stride}}};
}

void canvas::save(rect area) {
  auto const row_bytes = area.width * pixel_bytes_;
  saved_.reset(row_bytes * area.height);
  for (std::int64_t y = 0; y < area.height; ++y) {
    std::memcpy(saved_.data() + y * row_bytes, at(area.x, area.y + y), row_bytes);
  }
}

void canvas::dispose(frame_control const& control) {
  if (control.afterwards == disposal::keep) return;
  auto const area = control.area;
  auto const row_bytes = area.width * pixel_bytes_;
  for (std::int64_t y = 0; y < area.height; ++y) {
    if (control.afterwards == disposal::clear) {
      std::memset(at(area.x, area.y + y), 0, row_bytes);
    } else {
      std::memcpy(at(area.x, area.y + y), saved_.data() + y * row_bytes, row_bytes);
    }
  }
}

}  // namespace pxcmp::io::png
