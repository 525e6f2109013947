#pragma once

#include <optional>
#include <string>
#include <utility>

#include "io/source.hpp"

namespace pxcmp::io {

/// A source of one frame that is in memory already, or of none.
class held_frame final : public source {
 public:
  held_frame(std::optional<frame_header> header, strip rows)
      : header_{std::move(header)}, rows_{std::move(rows)} {}

  std::optional<frame_header> next_frame() override { return std::exchange(header_, {}); }
  strip read_strip(byte_buffer& /*storage*/) override { return rows_; }
  [[nodiscard]] std::string description() const override { return "a frame in memory"; }

 private:
  std::optional<frame_header> header_;
  strip rows_;
};

}  // namespace pxcmp::io
