#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>

namespace pxcmp::io {

/// What tells one state of a file from another without reading it.
struct file_version {
  using time = std::pair<std::int64_t, std::uint32_t>;

  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  time modified;
  /// This also moves when the file gains or loses a name.
  time changed;

  [[nodiscard]] bool has_contents_of(file_version const& other) const {
    return inode == other.inode && size == other.size && modified == other.modified;
  }
  bool operator==(file_version const&) const = default;

  /// Nothing unless it is a regular file. Both ask a network file system's server, not its cache.
  [[nodiscard]] static std::optional<file_version> of(std::string const& path) {
    return at(AT_FDCWD, path.c_str(), 0);
  }
  [[nodiscard]] static std::optional<file_version> of(int descriptor) {
    return at(descriptor, "", AT_EMPTY_PATH);
  }

 private:
  static std::optional<file_version> at(int base, char const* path, int flags) {
    struct statx status {};
    if (statx(base, path, flags | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &status) != 0 ||
        !S_ISREG(status.stx_mode)) {
      return std::nullopt;
    }
    return file_version{status.stx_ino,
                        status.stx_size,
                        {status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec},
                        {status.stx_ctime.tv_sec, status.stx_ctime.tv_nsec}};
  }
};

}  // namespace pxcmp::io
