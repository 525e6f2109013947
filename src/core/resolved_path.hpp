#pragma once

#include <filesystem>

namespace pxcmp {

/// The absolute path with every link followed, even one that leads to nothing yet.
[[nodiscard]] inline std::filesystem::path resolved_path(std::filesystem::path const& name) {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;  // As Linux.
  std::error_code failure;
  auto path = fs::absolute(name, failure);
  for (int i = 0; i < most_links && fs::is_symlink(path, failure); ++i) {
    path = path.parent_path() / fs::read_symlink(path, failure);
  }
  auto const tidy = fs::weakly_canonical(path, failure);
  return failure ? path : tidy;
}

}  // namespace pxcmp
