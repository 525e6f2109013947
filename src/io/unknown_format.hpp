#pragma once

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

}  // namespace pxcmp::io
