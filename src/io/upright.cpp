#include "io/upright.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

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

/// `Bytes` is the pixel's size where it is worth a loop of its own, and otherwise 0.
template <int Bytes>
void copy_along(walk path, extent size, std::ptrdiff_t pixel_bytes, std::byte* out) {
  constexpr std::int64_t tile = 32;  // Keeps the stored rows being crossed in the L1 cache.
  auto const bytes = Bytes != 0 ? Bytes : pixel_bytes;
  for (std::int64_t left = 0; left < size.width; left += tile) {
    auto const right = std::min(left + tile, size.width);
    for (std::int64_t y = 0; y < size.height; ++y) {
      for (auto x = left; x < right; ++x) {
        std::memcpy(out + (y * size.width + x) * bytes,
                    path.origin + y * path.down + x * path.right, bytes);
      }
    }
  }
}

class upright_source final : public source {
 public:
  explicit upright_source(std::unique_ptr<source> stored) : stored_{std::move(stored)} {}

  std::optional<frame_header> next_frame() override {
    turning_.reset();
    auto header = stored_->next_frame();
    if (!header || header->orientation == 1) return header;
    turning_ = frame{*header};
    next_row_ = 0;
    header = upright_header(*header);
    size_ = header->size;
    return header;
  }

  strip read_strip(byte_buffer& storage) override {
    if (!turning_) return stored_->read_strip(storage);
    auto& [header, pixels] = *turning_;
    if (next_row_ == 0) pixels = read_all_rows(*stored_, header);

    constexpr std::int64_t strip_rows = 64;
    extent const size{size_.width, std::min(strip_rows, size_.height - next_row_)};
    storage.reset(packed_bytes(header.layout, size.width, next_row_, size.height));
    auto rows = packed_strip(header.layout, size.width, next_row_, size.height, storage.data());
    for (std::size_t i = 0; i < rows.planes.size(); ++i) {
      auto const bytes = header.layout.planes[i].pixel_bytes;
      auto path = upright_walk(pixels.planes[i], bytes, header.size, header.orientation);
      path.origin += next_row_ * path.down;
      auto* const copy = bytes == 1   ? copy_along<1>
                         : bytes == 3 ? copy_along<3>
                         : bytes == 4 ? copy_along<4>
                                      : copy_along<0>;
      copy(path, size, bytes, const_cast<std::byte*>(rows.planes[i].data));
    }
    next_row_ += size.height;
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
  std::unique_ptr<source> stored_;
  /// The current frame as it is stored, if it needs turning.
  std::optional<frame> turning_;
  extent size_;
  std::int64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<source> upright(std::unique_ptr<source> stored) {
  return std::make_unique<upright_source>(std::move(stored));
}

}  // namespace pxcmp::io
