#pragma once

#include <algorithm>
#include <cstring>

#include "core/byte_buffer.hpp"
#include "pxcmp/detail/tile_grid.hpp"
#include "pxcmp/image_view.hpp"

namespace pxcmp::memory {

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

  explicit padded_image(image_view const& view) : padded_image{view.size} {
    for (std::int64_t y = 0; y < size_.height; ++y) {
      std::memcpy(row(y), static_cast<std::byte const*>(view.data) + y * view.stride, row_bytes());
    }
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

  extent size_;
  std::int64_t pitch_ = 0;
  byte_buffer bytes_;
};

}  // namespace pxcmp::memory
