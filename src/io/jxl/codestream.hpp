#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <jxl/decode_cxx.h>

#include "io/source.hpp"

namespace pxcmp::io::jxl {

/// One pass of libjxl's decoder over a file. Its failures become `file_error`s.
class codestream {
 public:
  enum class frames : std::uint8_t { composed, layers };

  /// Reads the headers. `events` are those of libjxl's that `advance` is to stop at.
  codestream(open_request const& request, std::span<std::byte const> bytes, frames wanted,
             int events);

  [[nodiscard]] JxlDecoder* get() const { return decoder_.get(); }
  [[nodiscard]] executor& threads() { return *request_.workers; }
  [[nodiscard]] JxlBasicInfo const& info() const { return info_; }
  [[nodiscard]] colour_space_tags colour() const;

  /// Runs to the next event, or returns `JXL_DEC_SUCCESS` at the end.
  JxlDecoderStatus advance();

  /// Fails unless `found` is the status that a sound file gives.
  void check(JxlDecoderStatus found, JxlDecoderStatus expected = JXL_DEC_SUCCESS) const;

  /// Once `advance` has reached the end: fails if another codestream follows.
  void check_ending();

 private:
  open_request const& request_;
  std::span<std::byte const> bytes_;
  JxlDecoderPtr decoder_ = JxlDecoderMake(nullptr);
  JxlBasicInfo info_{};
};

/// The JPEG file that this one was made from. Nothing if it cannot be restored, as after its Exif
/// box was edited; the pixels are still there.
[[nodiscard]] std::optional<std::vector<std::byte>> restore_jpeg(std::span<std::byte const> bytes);

}  // namespace pxcmp::io::jxl
