#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "pxcmp/geometry.hpp"

namespace pxcmp {

class pixel_mask;

/// A number, or a percentage of a whole that is known only later.
struct amount {
  double value = 0;
  bool is_percent = false;

  bool operator==(amount const&) const = default;
};

[[nodiscard]] constexpr amount percent(double value) { return {value, true}; }

/// How much a comparison has to find out. The less, the sooner it can stop.
enum class compare_goal : std::uint8_t {
  statistics,    ///< Every figure, from every pixel.
  first_change,  ///< The verdict and the first changed pixel.
  verdict,       ///< The verdict alone.
};

/// What counts as a change.
struct compare_options {
  /// A pixel changed if a channel differs by more than this, in the wider image's units or as a
  /// percentage of their full range (1.0 for floats).
  amount tolerance;
  /// This many changed pixels in a frame still pass.
  amount allow;
  /// Areas to leave out. Each must touch the image.
  std::vector<rect> ignore;
  /// Pixels to leave out. It must have the size of one of the images.
  std::shared_ptr<pixel_mask const> mask;
  bool ignore_alpha = false;
  compare_goal goal = compare_goal::statistics;

  /// Every comparison checks this; call it to refuse bad options before any work starts.
  /// @throws usage_error if a value makes no sense for any image.
  void validate() const;
};

enum class reader_choice : std::uint8_t {
  automatic,  ///< For each format, the reader that gives its samples exactly.
  opencv,     ///< OpenCV for every file, to see what an OpenCV program sees.
};

/// How files are read.
struct read_options {
  reader_choice reader = reader_choice::automatic;
  /// A frame with more pixels is refused from its header.
  std::int64_t max_pixels = std::int64_t{1} << 30;
};

}  // namespace pxcmp
