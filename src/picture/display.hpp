#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "compare/yuv_to_rgb.hpp"
#include "core/channel_plan.hpp"
#include "cpu/span.hpp"

namespace pxcmp::picture {

/// Turns rows of any layout into 8-bit colours to look at.
///
/// Samples are scaled from their full range and clamped, with no profile or gamma. Channels that
/// are no known colours show as grey, or as RGB if there are three or more.
class display {
 public:
  explicit display(frame_header const& header);

  /// Each of these converts `count` pixels of `rows` from `start` on.
  /// One byte a pixel: a pale grey on which any colour stands out.
  void faded(strip const& rows, point start, std::int64_t count, std::uint8_t* out);
  /// Three bytes a pixel, with a chequerboard behind what is transparent.
  void rgb(strip const& rows, point start, std::int64_t count, std::uint8_t* out);
  void rgba(strip const& rows, point start, std::int64_t count, std::uint8_t* out);

 private:
  using samples = cpu::span_array<std::uint8_t>;

  template <auto Convert>
  void convert(strip const& rows, point start, std::int64_t count, int out_bytes,
               std::uint8_t* out);
  std::uint8_t const* read(int channel, std::int64_t top, cpu::span pixels, samples& scratch) const;

  std::optional<yuv_to_rgb> converter_;
  byte_buffer converted_;
  channel_plan plan_;
  std::vector<channel_pair> channels_;
  cpu::instruction_set set_ = cpu::best_instruction_set();
  /// The channels shown as R, G and B, and as alpha or, for inks, black; -1 for none.
  std::array<int, 4> shown_{0, 0, 0, -1};
  bool is_ink_ = false;
};

}  // namespace pxcmp::picture
