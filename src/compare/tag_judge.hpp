#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/strip.hpp"
#include "pxcmp/comparison.hpp"

namespace pxcmp {

/// Finds the tags by which two files' frames would be shown or valued differently, and keeps the
/// first difference of each kind.
class tag_judge {
 public:
  /// `yuv_applied` says that YUV is converted to RGB, so that its matrix and range show in the
  /// samples.
  void add(frame_header const& a, frame_header const& b, std::int64_t frame, bool yuv_applied);

  /// Adds what another judge found in frames that follow `frames_before` others.
  void append(tag_judge const& later, std::int64_t frames_before);

  /// Those that make the pair different.
  [[nodiscard]] std::vector<tag_difference> const& differences() const { return differences_; }
  /// The others, in words.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  std::vector<tag_difference> differences_;
  std::vector<tag_difference> noted_;
  /// The last colour tags that were judged. That is slow, and they seldom change between frames.
  std::pair<colour_space_tags, colour_space_tags> judged_colours_;
};

}  // namespace pxcmp
