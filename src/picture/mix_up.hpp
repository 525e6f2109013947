#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "compare/frame_scan.hpp"
#include "picture/scene.hpp"

namespace pxcmp::picture {

/// Finds out whether one frame is exactly the other upside down, or with red and blue swapped.
///
/// Two rows rule that out for nearly every pair. Only otherwise are the frames read again.
class mix_up_finder {
 public:
  void add(compared_rows const& rows);

  /// After all rows.
  [[nodiscard]] std::optional<note> find(scene const& shown) const;

  /// A hash for each channel.
  using digests = std::vector<std::uint64_t>;

 private:
  /// The first row with a change, and that row of the first frame.
  std::optional<std::int64_t> first_row_;
  digests first_;
  bool is_suspect_ = false;
};

}  // namespace pxcmp::picture
