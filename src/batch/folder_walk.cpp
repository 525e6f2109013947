#include "batch/folder_walk.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "core/file_descriptor.hpp"

namespace pxcmp::batch {
namespace {

using kind = folder_entry::kind;
using file_identity = std::pair<dev_t, ino_t>;

std::optional<file_identity> identity_of(std::string const& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return file_identity{status.st_dev, status.st_ino};
}

/// Patterns as people write them for git and rsync: `./a`, `/a`, `a/`, `**/a` and `a/**/b`.
class pattern_set {
 public:
  explicit pattern_set(std::vector<std::string> const& patterns) {
    for (auto const& pattern : patterns) add(pattern);
  }

  [[nodiscard]] bool empty() const { return for_names_.empty() && for_paths_.empty(); }

  [[nodiscard]] bool matches(std::string const& path, char const* name) const {
    return any_matches(for_names_, name) ||
           (!for_paths_.empty() && any_matches(for_paths_, ('/' + path).c_str()));
  }

 private:
  static bool any_matches(std::vector<std::string> const& patterns, char const* text) {
    return std::any_of(patterns.begin(), patterns.end(), [text](auto const& pattern) {
      return fnmatch(pattern.c_str(), text, 0) == 0;
    });
  }

  void add(std::string pattern) {
    while (pattern.ends_with('/')) pattern.pop_back();
    if (pattern.find('/') == std::string::npos) {
      for_names_.push_back(std::move(pattern));
      return;
    }
    if (pattern.starts_with("./")) pattern.erase(0, 1);
    add_for_paths(pattern.starts_with('/') ? pattern : '/' + pattern, 0);
  }

  /// `/**/` may also stand for no folder at all.
  void add_for_paths(std::string pattern, std::size_t from) {
    constexpr std::string_view any_folders = "/**/";
    auto const place = pattern.find(any_folders, from);
    if (place == std::string::npos) {
      for_paths_.push_back(std::move(pattern));
      return;
    }
    add_for_paths(pattern, place + 1);
    add_for_paths(pattern.erase(place, any_folders.size() - 1), place);
  }

  std::vector<std::string> for_names_;
  /// Each starts with a slash.
  std::vector<std::string> for_paths_;
};

class walker {
 public:
  walker(std::string const& root, int side, path_filter const& filter, folder_entries& found)
      : root_{root},
        side_{side},
        include_{filter.include},
        exclude_{filter.exclude},
        found_{found} {}

  void walk() {
    // A link to a folder above the root leads round to the root as well.
    for (auto above = root_; auto const folder = identity_of(above); above += "/..") {
      if (is_open(*folder)) break;
      open_folders_.push_back(*folder);
    }
    if (int const failure = list("", include_.empty()))
      throw file_error{root_, system_cause(failure)};
  }

 private:
  struct folder_closer {
    void operator()(DIR* folder) const { closedir(folder); }
  };

  [[nodiscard]] bool is_open(file_identity const& folder) const {
    return std::find(open_folders_.begin(), open_folders_.end(), folder) != open_folders_.end();
  }

  /// `prefix` is empty or ends in a slash. Returns an `errno` value, or 0.
  int list(std::string const& prefix, bool included) {
    std::unique_ptr<DIR, folder_closer> const folder{opendir(joined(root_, prefix).c_str())};
    while (folder) {
      errno = 0;
      auto const* const entry = readdir(folder.get());
      if (entry == nullptr) break;
      std::string_view const name = entry->d_name;
      auto const path = prefix + entry->d_name;
      if (name == "." || name == ".." || exclude_.matches(path, entry->d_name)) continue;
      visit(path, entry->d_type == DT_REG, included || include_.matches(path, entry->d_name));
    }
    return errno;
  }

  void visit(std::string const& path, bool is_plain_file, bool included) {
    struct stat status {};
    if (!is_plain_file && stat(joined(root_, path).c_str(), &status) != 0) {
      // A dead link may stand for a folder of images, on a disk that is not mounted.
      int const failure = errno;
      if (failure != ELOOP) found_.add({path, side_, kind::unreadable, failure});
      if (failure == ELOOP && included) found_.add({path, side_, kind::other, failure});
    } else if (S_ISDIR(status.st_mode)) {
      enter(path, {status.st_dev, status.st_ino}, included);
    } else if (included) {
      found_.add(
          {path, side_, is_plain_file || S_ISREG(status.st_mode) ? kind::file : kind::other});
    }
  }

  void enter(std::string const& path, file_identity const& folder, bool included) {
    if (is_open(folder)) {
      if (included) found_.add({path, side_, kind::other, ELOOP});
      return;
    }
    open_folders_.push_back(folder);
    if (int const failure = list(path + '/', included)) {
      found_.add({path, side_, kind::unreadable, failure});
    }
    open_folders_.pop_back();
  }

  std::string const& root_;
  int side_;
  pattern_set include_;
  pattern_set exclude_;
  folder_entries& found_;
  std::vector<file_identity> open_folders_;
};

}  // namespace

void folder_entries::add(folder_entry const& entry) {
  starts_.push_back(bytes_.size());
  bytes_.append(entry.path)
      .append({'\0', static_cast<char>(entry.side), static_cast<char>(entry.type),
               static_cast<char>(entry.failure)});
}

void folder_entries::sort() {
  // The first folder's entries were added first.
  std::sort(starts_.begin(), starts_.end(), [this](std::size_t a, std::size_t b) {
    auto const order = std::strcmp(&bytes_[a], &bytes_[b]);
    return order != 0 ? order < 0 : a < b;
  });
}

folder_entry folder_entries::operator[](std::size_t index) const {
  std::string_view const path = &bytes_[starts_[index]];
  auto const field = [&](int number) {
    return static_cast<unsigned char>(bytes_[starts_[index] + path.size() + number]);
  };
  return {path, field(1), static_cast<kind>(field(2)), field(3)};
}

void walk_folder(std::string const& root, int side, path_filter const& filter,
                 folder_entries& found) {
  walker{root, side, filter, found}.walk();
}

std::string joined(std::string_view folder, std::string_view path) {
  return std::string{folder}.append(folder.ends_with('/') ? "" : "/").append(path);
}

}  // namespace pxcmp::batch
