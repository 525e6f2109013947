#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "io/png/chunk_stream.hpp"
#include "io/source.hpp"

namespace pxcmp::io::png {

enum class colour_type : std::uint8_t { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgba = 6 };

/// An fcTL chunk: where a frame of an animation goes, and what becomes of it.
struct frame_control {
  enum class disposal : std::uint8_t { keep, clear, restore };

  rect area;
  double seconds = 0;
  disposal afterwards = disposal::keep;
  bool blends = false;
};

/// All that a PNG says about its pixels.
struct metadata {
  extent size;
  int depth = 8;
  colour_type colour = colour_type::rgb;
  bool interlaced = false;

  /// R, G, B and A.
  std::array<std::array<std::uint8_t, 4>, 256> palette{};
  int palette_size = 0;
  /// Whether a tRNS chunk gave alpha to the palette or named `transparent_colour`.
  bool has_transparency = false;
  std::array<std::uint16_t, 3> transparent_colour{};

  frame_tags tags;
  int orientation = 1;

  /// The contents of the IDAT chunks together.
  std::uint64_t data_bytes = 0;

  /// As acTL declares them; 0 for a still image.
  std::uint32_t animation_frames = 0;
  /// Present if the image in IDAT is the animation's first frame.
  std::optional<frame_control> first_frame;

  [[nodiscard]] int stored_channels() const;
  [[nodiscard]] std::int64_t stored_row_bytes(std::int64_t width) const {
    return (width * stored_channels() * depth + 7) / 8;
  }
};

/// Reads from IHDR until `chunks` has entered the first IDAT, and looks beyond it for eXIf.
/// Refuses a size that is past the limits or that the data cannot fill.
[[nodiscard]] metadata read_metadata(chunk_stream& chunks, open_request const& request);

/// Reads the number that starts fcTL and fdAT, which must be `expected`.
void read_sequence_number(chunk_stream& chunks, std::uint32_t expected);

/// Reads the rest of an fcTL chunk.
[[nodiscard]] frame_control read_frame_control(chunk_stream& chunks, extent canvas);

}  // namespace pxcmp::io::png
