// The structure of a Photoshop file: where its pixels lie, and what is said about them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/frame_tags.hpp"
#include "io/source.hpp"

namespace pxcmp::io::psd {

enum class colour_mode : std::uint16_t {
  bitmap = 0,
  grey = 1,
  indexed = 2,
  rgb = 3,
  cmyk = 4,
  multichannel = 7,
  duotone = 8,
  lab = 9,
};

/// Stored pixels, from the number of their compression on.
struct byte_range {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

struct layer_channel {
  static constexpr int alpha = -1;
  /// Colours count from 0.
  int id = 0;
  byte_range bytes;
};

/// A layer's colours and alpha, or one of its masks.
struct layer_picture {
  point origin;
  extent size;
  /// Colours in their order, then alpha. A mask has one.
  std::vector<layer_channel> channels;
  bool is_mask = false;
  /// As `frame_tags::rendering`.
  std::string rendering;
};

struct document {
  /// PSB, whose lengths are twice as wide.
  bool is_large = false;
  int channels = 0;
  extent size;
  int bits = 8;
  colour_mode mode = colour_mode::rgb;
  /// For indexed colour, as RGBA.
  std::vector<std::uint8_t> palette;
  frame_tags tags;
  /// Whether the flattened copy's first channel after the colours is alpha, not a saved selection.
  bool has_alpha = true;
  /// From the bottom up, each layer before its masks. None is empty.
  std::vector<layer_picture> pictures;
  /// Whether there is just one layer, and nothing said about it alters its look.
  bool is_one_plain_layer = false;
  byte_range flattened;
};

/// @throws file_error
[[nodiscard]] document read_document(open_request const& request);

}  // namespace pxcmp::io::psd
