#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/strip.hpp"
#include "io/input_file.hpp"

struct Dav1dContext;

namespace pxcmp::io::heif {

/// Which picture of a layered stream is wanted.
struct av1_layers {
  int operating_point = 0;
  /// The highest, if none is named.
  std::optional<int> spatial_layer;
};

/// Decodes a still, or a sequence's pictures in turn.
class av1_decoder {
 public:
  /// `largest` bounds what the decoder may allocate.
  av1_decoder(input_file const& file, extent largest, int threads, av1_layers layers = {});
  av1_decoder(av1_decoder const&) = delete;
  av1_decoder& operator=(av1_decoder const&) = delete;
  ~av1_decoder();

  /// Gives the picture's own planes, as Y alone or as Y, U and V.
  /// @throws file_error unless the data decodes cleanly to exactly one picture.
  [[nodiscard]] frame decode(std::span<std::byte const> coded);

 private:
  input_file const& file_;
  std::optional<int> layer_;
  Dav1dContext* context_ = nullptr;
};

}  // namespace pxcmp::io::heif
