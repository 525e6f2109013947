#pragma once

#include <functional>
#include <string>
#include <utility>

#include "io/source.hpp"

namespace pxcmp::io {

/// A still that is decoded whole, to a frame that owns its pixels.
///
/// That waits for `next_frame`: two files are opened in turn, but read at once.
class single_frame final : public source {
 public:
  single_frame(std::function<frame()> decode, std::string description)
      : decode_{std::move(decode)}, description_{std::move(description)} {}

  std::optional<frame_header> next_frame() override {
    if (!decode_) return std::nullopt;
    frame_ = std::exchange(decode_, nullptr)();
    return frame_.header;
  }
  strip read_strip(byte_buffer& /*storage*/) override { return std::move(frame_.pixels); }
  [[nodiscard]] std::string description() const override { return description_; }

 private:
  std::function<frame()> decode_;
  std::string description_;
  frame frame_;
};

}  // namespace pxcmp::io
