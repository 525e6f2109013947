#pragma once

#include <optional>

#include "io/png/image_decoder.hpp"

namespace pxcmp::io::png {

/// The picture that an animation shows, which each frame changes a part of.
class canvas {
 public:
  /// Disposes of the frame before, then decodes the current image and draws it.
  void draw(image_decoder& images, frame_control const& control);

  /// A copy of some rows from `top` on.
  [[nodiscard]] strip read(std::int64_t top, byte_buffer& storage) const;

 private:
  [[nodiscard]] std::byte* at(std::int64_t x, std::int64_t y) const {
    return pixels_.data() + (y * size_.width + x) * pixel_bytes_;
  }
  void save(rect area);
  void dispose(frame_control const& control);

  extent size_;
  std::int64_t pixel_bytes_ = 0;
  byte_buffer pixels_;
  std::optional<frame_control> shown_;
  /// What lay under the frame being shown, if that is to come back.
  byte_buffer saved_;
  byte_buffer decoded_;
};

}  // namespace pxcmp::io::png
