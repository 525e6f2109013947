#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>

#include <sys/stat.h>

#include "core/file_descriptor.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io {

/// The versions of a file that is overwritten or replaced, or the images that a folder gains.
///
/// A version is a close after writing, or a rename into place. None is given twice, and one that
/// was written to again before it could be copied is not given at all.
class file_watch {
 public:
  /// `path` need not exist yet, but its folder must.
  /// @throws file_error
  file_watch(std::string path, bool take_existing);

  /// For `poll`: readable when `next` may have something new.
  [[nodiscard]] int descriptor() const { return events_.get(); }

  /// A copy in memory of the oldest new version. Null if there is none; it never waits.
  /// @throws file_error
  [[nodiscard]] std::shared_ptr<input_file> next();

 private:
  int watch(std::string const& folder, std::uint32_t mask);
  void watch_as_folder(bool take_existing);
  void read_events();
  void note_event(std::string const& path, std::uint32_t mask);
  void enqueue(std::string const& path, bool was_written);
  [[nodiscard]] std::shared_ptr<input_file> copy_if_new(std::string const& path, bool was_written);
  [[nodiscard]] bool is_latest_again(std::string const& path, struct stat const& status) const;

  /// As it was given, and with links followed.
  std::string name_;
  std::string path_;
  file_descriptor events_;
  int parent_watch_ = -1;
  int folder_watch_ = -1;

  /// Files that were written to and are not closed yet.
  std::set<std::string> open_files_;
  /// The finished files in order, and for those that still count, whether a write was seen.
  std::deque<std::string> queue_;
  std::map<std::string, bool> finished_;

  std::string latest_path_;
  struct stat latest_status_ {};
  std::size_t latest_hash_ = 0;
};

}  // namespace pxcmp::io
