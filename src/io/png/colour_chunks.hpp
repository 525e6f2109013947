#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/frame_tags.hpp"

namespace pxcmp::io::png {

/// Gathers cICP, iCCP, sRGB, cHRM and gAMA. As in viewers, the first of each kind counts, and one
/// that is malformed is passed over.
class colour_chunks {
 public:
  void add(std::uint32_t type, std::span<std::byte const> contents);

  [[nodiscard]] colour_space_tags space() const { return coded_.value_or(others_); }
  [[nodiscard]] std::optional<bool> full_range() const { return full_range_; }

 private:
  /// From cICP, which outranks all the others.
  std::optional<colour_space_tags> coded_;
  std::optional<bool> full_range_;
  colour_space_tags others_{.could_be_stated = true};
};

}  // namespace pxcmp::io::png
