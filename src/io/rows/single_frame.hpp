#pragma once

#include <string>
#include <utility>

#include "io/source.hpp"

namespace pxcmp::io {

/// A still that was decoded whole. Its pixels must have an owner.
class single_frame final : public source {
 public:
  single_frame(frame decoded, std::string description)
      : frame_{std::move(decoded)}, description_{std::move(description)} {}

  std::optional<frame_header> next_frame() override {
    if (std::exchange(started_, true)) return std::nullopt;
    return frame_.header;
  }
  strip read_strip(byte_buffer& /*storage*/) override { return std::move(frame_.pixels); }
  [[nodiscard]] std::string description() const override { return description_; }

 private:
  frame frame_;
  std::string description_;
  bool started_ = false;
};

}  // namespace pxcmp::io
