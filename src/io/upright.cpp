#include "io/upright.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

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

class upright_source final : public source {
 public:
  upright_source(std::unique_ptr<source> stored, open_request request)
      : request_{std::move(request)}, stored_{std::move(stored)} {}

  std::optional<frame_header> next_frame() override {
    auto header = stored_->next_frame();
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
      auto const bytes = header.layout.planes[i].pixel_bytes;
      auto path = upright_walk(pixels.planes[i], bytes, header.size, header.orientation);
      path.origin += next_row_ * path.down;
      copy_along(path, {upright_.size.width, rows.rows}, bytes, row_to_fill(rows, rows.top, i));
    }
    next_row_ = rows.bottom();
    if (next_row_ == upright_.size.height) turning_.reset();
    return rows;
  }

  [[nodiscard]] std::string description() const override { return stored_->description(); }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return stored_->expected_frames();
  }
  [[nodiscard]] bool has_gops() const override { return stored_->has_gops(); }
  [[nodiscard]] std::unique_ptr<gop_reader> open_gops() const override {
    return stored_->open_gops();
  }

 private:
  open_request request_;
  std::unique_ptr<source> stored_;
  /// The current frame as it is stored, while some of it is still to be turned.
  std::optional<frame> turning_;
  frame_header upright_;
  std::int64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<source> upright(std::unique_ptr<source> stored, open_request const& request) {
  return std::make_unique<upright_source>(std::move(stored), request);
}

}  // namespace pxcmp::io
