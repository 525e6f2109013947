#include "core/strip.hpp"

#include <cstdlib>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "core/pointer_space.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp {
namespace {

constexpr int max_channels = 65535;

std::size_t aligned_plane_bytes(plane_layout const& plane, std::int64_t width, std::int64_t top,
                                std::int64_t rows) {
  constexpr std::size_t alignment = 64;
  auto const bytes = static_cast<std::size_t>(plane.row_bytes(width) * plane.rows(top, rows));
  return (bytes + alignment - 1) / alignment * alignment;
}

/// A plane for each channel, unless the view's samples are interleaved with no gap.
pixel_layout layout_of(pixel_format format, std::ptrdiff_t pixel_stride, bool is_packed) {
  auto layout = layout_of(format);
  if (is_packed) return layout;
  auto const sample_bytes = size_of(format.sample);
  auto const step = static_cast<std::int32_t>(pixel_stride);
  layout.planes.assign(format.channels, {.pixel_bytes = step, .gap_bytes = step - sample_bytes});
  for (auto& channel : layout.channels) {
    channel.plane = std::exchange(channel.offset, 0) / sample_bytes;
  }
  return layout;
}

}  // namespace

strip rows_of(strip const& whole, pixel_layout const& layout, std::int64_t top,
              std::int64_t count) {
  strip part{top, count, whole.planes, whole.memory};
  for (std::size_t i = 0; i < part.planes.size(); ++i) {
    auto const shift = layout.planes[i].shift_y;
    part.planes[i].data += ((top >> shift) - (whole.top >> shift)) * part.planes[i].stride;
  }
  return part;
}

bool is_one_run(strip const& pixels, pixel_layout const& layout, std::int64_t width) {
  for (std::size_t i = 0; i < layout.planes.size(); ++i) {
    auto const& plane = layout.planes[i];
    if (plane.shift_x != 0 || plane.shift_y != 0) return false;
    if (pixels.planes[i].stride != plane.row_bytes(width)) return false;
  }
  return true;
}

std::size_t packed_bytes(pixel_layout const& layout, std::int64_t width, std::int64_t top,
                         std::int64_t rows) {
  std::size_t bytes = 0;
  for (auto const& plane : layout.planes) bytes += aligned_plane_bytes(plane, width, top, rows);
  return bytes;
}

strip packed_strip(pixel_layout const& layout, std::int64_t width, std::int64_t top,
                   std::int64_t rows, std::byte* data) {
  strip packed{top, rows};
  for (auto const& plane : layout.planes) {
    packed.planes.push_back({data, plane.row_bytes(width)});
    data += aligned_plane_bytes(plane, width, top, rows);
  }
  return packed;
}

strip packed_strip(pixel_layout const& layout, std::int64_t width, std::int64_t top,
                   std::int64_t rows, byte_buffer& storage) {
  return packed_strip(layout, width, top, rows,
                      storage.reset(packed_bytes(layout, width, top, rows)).data());
}

strip blank_frame(frame_header const& header) {
  auto const storage = std::make_shared<byte_buffer>();
  auto rows = packed_strip(header.layout, header.size.width, 0, header.size.height, *storage);
  rows.owner = storage;
  return rows;
}

void copy_rows(strip const& from, strip const& to, pixel_layout const& layout, std::int64_t width) {
  auto const target = rows_of(to, layout, from.top, from.rows);
  for (std::size_t i = 0; i < layout.planes.size(); ++i) {
    auto const [in, in_stride] = from.planes[i];
    auto const out_stride = target.planes[i].stride;
    auto* const out = const_cast<std::byte*>(target.planes[i].data);
    auto const bytes = layout.planes[i].row_bytes(width) - layout.planes[i].gap_bytes;
    auto const rows = layout.planes[i].rows(from.top, from.rows);
    if (in_stride == bytes && out_stride == bytes) {
      std::memcpy(out, in, bytes * rows);
      continue;
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      std::memcpy(out + row * out_stride, in + row * in_stride, bytes);
    }
  }
}

frame frame_of(image_view const& view) { return view_frame{}.of(view); }

frame const& view_frame::of(image_view const& view) {
  auto const [width, height] = view.size;
  if (width < 1 || height < 1 || width > max_side || height > max_side) {
    throw usage_error{
        fmt::format("a view of {}x{} pixels: each side must be 1 to {}", width, height, max_side)};
  }
  if (view.format.channels < 1 || view.format.channels > max_channels) {
    throw usage_error{fmt::format("a view of {} channels: it must have 1 to {}",
                                  view.format.channels, max_channels)};
  }
  if (view.data == nullptr) throw usage_error{"a view's data is null"};
  std::ptrdiff_t const sample_bytes = size_of(view.format.sample);
  auto const channel_stride = view.channel_stride == 0 ? sample_bytes : view.channel_stride;
  bool const is_planar = std::abs(channel_stride) > sample_bytes;
  auto const pixel_stride = view.pixel_stride != 0 ? view.pixel_stride
                            : is_planar            ? sample_bytes
                                                   : view.format.pixel_bytes();
  if (pixel_stride < sample_bytes || pixel_stride > max_channels * 8) {
    throw usage_error{fmt::format("a view's pixel stride of {} bytes must be {} to {}",
                                  pixel_stride, sample_bytes, max_channels * 8)};
  }
  bool const is_packed = pixel_stride == view.format.pixel_bytes() &&
                         (channel_stride == sample_bytes || view.format.channels == 1);
  auto const stride = view.stride == 0 ? width * pixel_stride : view.stride;
  auto const row_bytes = (width - 1) * pixel_stride + (is_packed ? pixel_stride : sample_bytes);
  if (std::abs(stride) < row_bytes) {
    throw usage_error{
        fmt::format("a view's stride of {} bytes is less than its row of {}", stride, row_bytes)};
  }
  if (arrangement const now{view.format, pixel_stride, is_packed}; arrangement_ != now) {
    frame_.header.layout = layout_of(view.format, pixel_stride, is_packed);
    arrangement_ = now;
  }
  frame_.header.size = view.size;
  frame_.pixels.rows = height;
  frame_.pixels.planes.resize(frame_.header.layout.planes.size());
  for (std::ptrdiff_t i = 0; i < std::ssize(frame_.pixels.planes); ++i) {
    frame_.pixels.planes[i] = {static_cast<std::byte const*>(view.data) + i * channel_stride,
                               stride};
  }
  frame_.pixels.memory = view.memory == memory_space::automatic ? space_of(view.data) : view.memory;
  return frame_;
}

}  // namespace pxcmp
