#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/pixel_layout.hpp"
#include "core/pixel_rule.hpp"
#include "core/strip.hpp"

namespace pxcmp {

/// The narrowest type that holds every widened sample of a pair.
enum class work_type : std::uint8_t { u8, u16, real };

/// Calls `action` with a value of the C++ type for `work`.
template <class Action>
auto with_work_type(work_type work, Action action) {
  if (work == work_type::u8) return action(std::uint8_t{});
  if (work == work_type::u16) return action(std::uint16_t{});
  return action(double{});
}

/// How two layouts are compared: which channels pair up, and how each is widened without loss.
struct channel_plan {
  struct side {
    std::int32_t plane = 0;
    std::int32_t offset = 0;
    sample_type type = sample_type::u8;
    widening widen;
  };
  struct channel {
    std::string name;
    side a;
    side b;
    sample_cell cell;
  };

  /// In the order of reporting.
  std::vector<channel> channels;
  pixel_layout layout_a;
  pixel_layout layout_b;
  work_type work = work_type::u8;
  /// Black to white in the common units: what a percentage and the PSNR refer to.
  double full_range = 255;
  /// Some channel's cell is more than a pixel.
  bool is_subsampled = false;
  /// Both images store their samples alike, so that equal bytes are equal pixels.
  bool stored_alike = false;
  /// If they do, in one plane of whole samples of one type that need no widening: the samples in a
  /// pixel, compared or not. Otherwise 0.
  std::int32_t interleaved_samples = 0;

  /// Points each channel at the rows of `a` and `b`.
  void bind(strip const& a, strip const& b, std::vector<channel_pair>& out) const;
};

/// Nothing if the layouts hold different sets of channels.
[[nodiscard]] std::optional<channel_plan> plan_channels(pixel_layout const& a,
                                                        pixel_layout const& b, bool ignore_alpha);

}  // namespace pxcmp
