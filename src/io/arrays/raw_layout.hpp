// What `--raw WxH:FORMAT[,pitch=BYTES][,offset=BYTES]` says.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/arrays/stored_frame.hpp"

namespace pxcmp::io {

struct raw_layout {
  stored_frame frame;
  /// The bytes before the first frame.
  std::int64_t offset = 0;
};

/// @throws usage_error
[[nodiscard]] raw_layout parse_raw_layout(std::string_view text);

/// A value of `--raw` by which a file of `bytes` holds frames like `other`, if one does.
[[nodiscard]] std::optional<std::string> fitting_raw_layout(frame_header const& other,
                                                            std::optional<std::int64_t> frames,
                                                            std::uint64_t bytes);

/// The entry point of the module that knows FFmpeg's rarer pixel formats. The frame is still to be
/// arranged. Nothing if the name is not FFmpeg's.
/// @throws usage_error for a format with no plain samples.
using pixel_format_finder = std::optional<stored_frame>(std::string const& name);

}  // namespace pxcmp::io
