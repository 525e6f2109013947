#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace pxcmp {

/// CIE x and y of red, green, blue and white, in that order.
using chromaticities = std::array<double, 8>;

/// What a file says about its colour space. Where it says several things, the earlier member
/// counts, so a reader leaves out what its format overrules.
struct colour_space_tags {
  /// ITU-T H.273's number for "unspecified".
  static constexpr int unstated = 2;

  /// An ICC profile's bytes, shared by the frames of a file.
  std::shared_ptr<std::string const> profile;
  /// H.273's numbers (CICP). sRGB is 1 and 13; the linear transfer is 8.
  int primaries = unstated;
  int transfer = unstated;
  std::optional<chromaticities> end_points;
  /// Light is the sample to this power: 2.2, and not 0.45.
  std::optional<double> gamma;
  /// The format has a place for a profile or for CICP, so that saying nothing means ordinary
  /// colours. Set it whether or not the file uses that place.
  bool could_be_stated = false;

  /// An empty one is none.
  void set_profile(std::span<std::byte const> bytes) {
    if (bytes.empty()) return;
    profile =
        std::make_shared<std::string>(reinterpret_cast<char const*>(bytes.data()), bytes.size());
  }
  bool operator==(colour_space_tags const&) const = default;
};

/// How long a frame of an animation is shown.
struct frame_delay {
  double seconds = 0;
  /// The format's step, in seconds: 0.01 for GIF.
  double unit = 0;
};

/// A sample stands for `sample * scale + offset`.
struct value_scale {
  double scale = 1;
  double offset = 0;

  bool operator==(value_scale const&) const = default;
};

/// What a file says about how a frame's samples are shown or valued. None of it is applied to them.
/// What the file does not state stays empty.
struct frame_tags {
  colour_space_tags colour;
  /// Whether samples span their whole range, and not video's 16 to 235.
  std::optional<bool> full_range;
  /// A stored pixel's width over its height.
  std::optional<double> pixel_aspect;
  /// Only in animations of several frames, not in video.
  std::optional<frame_delay> delay;
  /// How often an animation is shown in all; 0 is for ever.
  std::optional<std::int64_t> plays;
  /// One for all channels, or one for each.
  std::vector<value_scale> scales;
  /// How the frame is combined with others or mapped for display, in words that are equal only
  /// where that is: "multiply, opacity 50%".
  std::string rendering;

  /// A difference in the rest is only noted.
  std::optional<double> frame_rate;
  /// Stated by every video.
  std::optional<bool> has_sound;
  /// Anything else that bears on the samples' meaning, in words: "premultiplied alpha".
  std::string remarks;
};

}  // namespace pxcmp
