#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "picture/display.hpp"
#include "picture/overlay.hpp"
#include "picture/scene.hpp"

namespace pxcmp::picture {

/// The column of enlarged before and after crops, each pair as near its region as there is room.
class crop_panel {
 public:
  /// Crops the first few regions.
  explicit crop_panel(scene const& shown);

  [[nodiscard]] std::size_t count() const { return crops_.size(); }
  /// Empty if there is no crop. It may be taller than the canvas.
  [[nodiscard]] extent size() const { return size_; }
  /// Row y of the panel can be painted once the canvas is taken up to row y + lookahead.
  [[nodiscard]] std::int64_t lookahead() const;

  /// Whether a crop shows some of that row of the canvas.
  [[nodiscard]] bool needs(std::int64_t y) const;
  /// Copies what the crops show of canvas row `y` from frame 0 or 1.
  void take(int side, std::int64_t y, strip const& rows, display& colours);

  /// Call it for every row from 0.
  void paint(std::int64_t y, colour_row row);

 private:
  struct crop {
    std::size_t number = 0;
    /// Both on the canvas.
    rect region;
    rect source;
    std::int64_t zoom = 1;
    /// The panel's row at which the first heading starts.
    std::int64_t top = 0;
    std::array<std::vector<colour>, 2> pixels;
  };

  [[nodiscard]] crop frame(std::size_t index, extent room) const;
  [[nodiscard]] std::int64_t height_of(crop const& pair) const;
  /// Where the enlarged pixels of one side go in the panel.
  [[nodiscard]] rect place_of(crop const& pair, int side) const;
  void arrange();
  void annotate(crop const& pair);

  scene const& shown_;
  std::int64_t text_scale_;
  std::int64_t heading_height_;
  std::int64_t margin_;
  extent size_;
  std::vector<crop> crops_;
  overlay notes_;
};

}  // namespace pxcmp::picture
