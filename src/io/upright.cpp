#include "io/upright.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "io/parts/strips.hpp"

namespace pxcmp::io {
namespace {

/// Where a stored plane keeps the upright image's top left pixel, and its steps right and down.
struct walk {
  std::byte const* origin;
  std::ptrdiff_t right;
  std::ptrdiff_t down;
};

walk upright_walk(plane_rows plane, std::ptrdiff_t pixel_bytes, extent stored, int orientation) {
  walk path{plane.data, pixel_bytes, plane.stride};
  if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) {
    path.origin += (stored.width - 1) * path.right;
    path.right = -path.right;
  }
  if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
    path.origin += (stored.height - 1) * path.down;
    path.down = -path.down;
  }
  if (swaps_axes(orientation)) std::swap(path.right, path.down);
  return path;
}

/// The columns that are filled together. It keeps the stored rows being crossed in the L1 cache.
constexpr std::int64_t tile = 16;

/// Fills `tile` columns, none of them the image's first or last. So three bytes can be moved as
/// four: the extra one lies within the image, and the next column overwrites it.
template <int Bytes>
void copy_inner_tile(walk path, std::int64_t rows, std::uint8_t* out, std::ptrdiff_t stride) {
  for (std::int64_t y = 0; y < rows; ++y, out += stride) {
    auto const* from = path.origin + y * path.down;
    __builtin_prefetch(from + (2 * tile + y % tile) * path.right);
#pragma GCC unroll 16
    for (std::int64_t x = 0; x < tile; ++x, from += path.right) {
      std::memcpy(out + x * Bytes, from, std::bit_ceil(unsigned{Bytes}));
    }
  }
}

void copy_along(walk path, extent size, std::ptrdiff_t pixel_bytes, std::uint8_t* out) {
  constexpr std::array inner_copiers{copy_inner_tile<1>, copy_inner_tile<2>, copy_inner_tile<3>,
                                     copy_inner_tile<4>};
  auto const stride = size.width * pixel_bytes;
  for (std::int64_t left = 0; left < size.width; left += tile) {
    if (left > 0 && left + tile < size.width && pixel_bytes <= std::ssize(inner_copiers)) {
      inner_copiers[pixel_bytes - 1](path, size.height, out, stride);
    } else {
      for (std::int64_t y = 0; y < size.height; ++y) {
        for (std::int64_t x = 0; x < std::min(tile, size.width - left); ++x) {
          std::memcpy(out + y * stride + x * pixel_bytes,
                      path.origin + y * path.down + x * path.right, pixel_bytes);
        }
      }
    }
    path.origin += tile * path.right;
    out += tile * pixel_bytes;
  }
}

extent plane_size(plane_layout const& plane, extent frame) {
  return {plane.row_bytes(frame.width) / plane.pixel_bytes, plane.rows(0, frame.height)};
}

class upright_source final : public source {
 public:
  upright_source(std::unique_ptr<source> stored, open_request request, int video_orientation = 1)
      : request_{std::move(request)},
        stored_{std::move(stored)},
        video_orientation_{video_orientation} {}

  std::optional<frame_header> next_frame() override {
    auto header = stored_->next_frame();
    if (header && video_orientation_ != 1) header->orientation = video_orientation_;
    if (!header || header->orientation == 1) return header;
    request_.announce_memory(header->size, bytes_per_pixel(header->layout));
    turning_ = frame{*header};
    next_row_ = 0;
    upright_ = upright_header(*header);
    return upright_;
  }

  strip read_strip(byte_buffer& storage) override {
    if (!turning_) return stored_->read_strip(storage);
    auto& [header, pixels] = *turning_;
    if (next_row_ == 0) pixels = read_all_rows(*stored_, header);

    constexpr std::int64_t strip_rows = 64;
    auto rows = blank_strip(upright_, next_row_, strip_rows, storage);
    for (std::size_t i = 0; i < rows.planes.size(); ++i) {
      auto const& plane = upright_.layout.planes[i];
      auto path =
          upright_walk(pixels.planes[i], plane.pixel_bytes,
                       plane_size(header.layout.planes[i], header.size), header.orientation);
      path.origin += (next_row_ >> plane.shift_y) * path.down;
      copy_along(path, plane_size(plane, {upright_.size.width, rows.rows}), plane.pixel_bytes,
                 reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(rows.planes[i].data)));
    }
    next_row_ = rows.bottom();
    if (next_row_ == upright_.size.height) turning_.reset();
    return rows;
  }

  std::int64_t jump(std::int64_t count) override { return stored_->jump(count); }
  [[nodiscard]] std::string description() const override { return stored_->description(); }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return stored_->expected_frames();
  }
  [[nodiscard]] display_turn turn() override { return stored_->turn(); }
  [[nodiscard]] bool has_gops() const override {
    return video_orientation_ == 1 && stored_->has_gops();
  }
  [[nodiscard]] std::unique_ptr<gop_reader> open_gops() const override {
    return stored_->open_gops();
  }

 private:
  open_request request_;
  std::unique_ptr<source> stored_;
  int video_orientation_;
  /// The current frame as it is stored, while some of it is still to be turned.
  std::optional<frame> turning_;
  frame_header upright_;
  std::int64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<source> upright(std::unique_ptr<source> stored, open_request const& request) {
  return std::make_unique<upright_source>(std::move(stored), request);
}

void turn_alike(std::unique_ptr<source>& a, open_request const& request_a,
                std::unique_ptr<source>& b, open_request const& request_b) {
  auto const turn_a = a->turn();
  auto const turn_b = b->turn();
  if (turn_a == turn_b) return;
  auto const apply = [](display_turn turn, auto& video, open_request const& request) {
    if (turn.odd_degrees != 0) {
      request.file->fail(
          fmt::format("unsupported: it is shown {} degrees off a right angle; use --ignore-tags",
                      std::abs(turn.odd_degrees)));
    }
    video = std::make_unique<upright_source>(std::move(video), request, turn.orientation);
  };
  apply(turn_a, a, request_a);
  apply(turn_b, b, request_b);
}

}  // namespace pxcmp::io
