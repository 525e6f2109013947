#pragma once

#include <span>
#include <string_view>

namespace pxcmp::report {

struct page_file {
  std::string_view name;
  std::string_view text;
};

/// The files in page/, as they were at build time.
[[nodiscard]] std::span<page_file const> page_files();

}  // namespace pxcmp::report
