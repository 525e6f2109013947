#pragma once

#include <string>
#include <string_view>

#include "pxcmp/error.hpp"

namespace pxcmp::io {

/// No reader knows the file's content. Any other `file_error` is about an image or video that is
/// damaged, refused or unreadable.
class unknown_format : public file_error {
 public:
  explicit unknown_format(std::string_view file,
                          std::string_view cause = "not an image or video in a known format")
      : file_error{file, cause} {}
};

/// The same for a file that may be a dump.
class needs_raw_layout : public unknown_format {
 public:
  explicit needs_raw_layout(std::string_view file,
                            std::string_view advice = "describe it with --raw WxH:FORMAT")
      : unknown_format{
            file,
            std::string{"not an image or video in a known format; if it has no header, "}.append(
                advice)} {}
};

}  // namespace pxcmp::io
