#pragma once

#include <algorithm>
#include <cstring>

#include "core/byte_buffer.hpp"
#include "pxcmp/detail/tile_grid.hpp"
#include "pxcmp/image_view.hpp"

namespace pxcmp::loops {

/// An image with a margin of one pixel, so that a step needs no test for the edges.
template <class Pixel>
class padded_image {
 public:
  padded_image() = default;

  /// Nothing is initialised, so pages that are never written cost nothing.
  explicit padded_image(extent size)
      : size_{size},
        // Rows start on cache lines. The gap after one holds its margin and that of the next.
        pitch_{(size.width + 2 + line - 1) / line * line},
        bytes_{((size.height + 2) * pitch_ + line) * sizeof(Pixel)} {}

  /// If `transposes`, the view's columns become rows.
  padded_image(image_view const& view, bool transposes)
      : padded_image{transposes ? extent{view.size.height, view.size.width} : view.size} {
    auto const* const rows = static_cast<std::byte const*>(view.data);
    for_each_run(transposes, view.stride, [rows](Pixel* own, std::ptrdiff_t offset, auto bytes) {
      std::memcpy(own, rows + offset, bytes);
    });
  }

  /// The way back.
  void copy_to(void* rows, std::ptrdiff_t stride, bool transposes) const {
    for_each_run(transposes, stride, [rows](Pixel* own, std::ptrdiff_t offset, auto bytes) {
      std::memcpy(static_cast<std::byte*>(rows) + offset, own, bytes);
    });
  }

  [[nodiscard]] Pixel* row(std::int64_t y) const {
    return reinterpret_cast<Pixel*>(bytes_.data()) + line + (y + 1) * pitch_;
  }
  /// In pixels.
  [[nodiscard]] std::int64_t pitch() const { return pitch_; }
  [[nodiscard]] std::size_t row_bytes() const { return size_.width * sizeof(Pixel); }
  [[nodiscard]] bool empty() const { return bytes_.data() == nullptr; }

  void copy_area(padded_image const& from, rect const& area) const {
    for (auto y = area.y; y < area.y + area.height; ++y) {
      std::memcpy(row(y) + area.x, from.row(y) + area.x, area.width * sizeof(Pixel));
    }
  }

  /// Sets the margin from the pixels.
  void fill_margin(edge_rule edges) const {
    auto const width = static_cast<int>(size_.width);
    auto const height = static_cast<int>(size_.height);
    for (int const x : {-1, width}) {
      int const source = detail::source_of(x, width, edges);
      for (int y = 0; y < height; ++y) row(y)[x] = source < 0 ? Pixel{} : row(y)[source];
    }
    for (int const y : {-1, height}) {
      if (int const source = detail::source_of(y, height, edges); source < 0) {
        std::fill_n(row(y) - 1, width + 2, Pixel{});
      } else {
        std::copy_n(row(source) - 1, width + 2, row(y) - 1);
      }
    }
  }

 private:
  static constexpr std::int64_t line = 64;

  /// Pairs runs of pixels with their offsets in an image whose rows are `stride` bytes apart.
  template <class Copy>
  void for_each_run(bool transposes, std::ptrdiff_t stride, Copy const& copy) const {
    constexpr std::ptrdiff_t pixel_bytes = sizeof(Pixel);
    for (std::int64_t x = 0; transposes && x < size_.width; ++x) {
      for (std::int64_t y = 0; y < size_.height; ++y) {
        copy(row(y) + x, x * stride + y * pixel_bytes, sizeof(Pixel));
      }
    }
    for (std::int64_t y = 0; !transposes && y < size_.height; ++y) {
      copy(row(y), y * stride, row_bytes());
    }
  }

  extent size_;
  std::int64_t pitch_ = 0;
  byte_buffer bytes_;
};

}  // namespace pxcmp::loops
