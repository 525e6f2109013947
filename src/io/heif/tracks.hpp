// The picture tracks of an animated AVIF.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/strip.hpp"
#include "io/parts/boxes.hpp"

namespace pxcmp::io::heif {

struct sample {
  std::uint64_t start = 0;
  std::uint32_t bytes = 0;
  /// How long it is shown, in its track's ticks.
  std::uint32_t ticks = 0;
};

struct track {
  std::uint32_t id = 0;
  extent size;
  /// The boxes of its sample description.
  std::vector<box> properties;
  std::vector<sample> samples;
  double tick_seconds = 0;
  /// As `frame_tags::plays`.
  std::optional<std::int64_t> plays;
  /// How its matrix turns it, as EXIF numbers that.
  int orientation = 1;
  /// The track whose alpha or map this is.
  std::optional<std::uint32_t> owner;
  bool is_premultiplied = false;
};

/// The tracks in a `moov` box that hold pictures other than thumbnails.
/// @throws file_error if one is damaged, or is not AV1.
[[nodiscard]] std::vector<track> read_tracks(input_file& file, box const& movie);

}  // namespace pxcmp::io::heif
