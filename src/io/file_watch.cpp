#include "io/file_watch.hpp"

#include <array>
#include <filesystem>
#include <utility>

#include <fcntl.h>
#include <sys/inotify.h>

#include "io/frame_folder.hpp"
#include "io/open_source.hpp"

namespace pxcmp::io {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t arrivals = IN_CREATE | IN_MOVED_TO;
constexpr std::uint32_t writes = arrivals | IN_MODIFY | IN_CLOSE_WRITE;

bool operator==(timespec const& a, timespec const& b) {
  return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool same_contents(struct stat const& a, struct stat const& b) {
  return a.st_ino == b.st_ino && a.st_size == b.st_size && a.st_mtim == b.st_mtim;
}

/// Writers give unfinished files hidden names, or endings such as ".part".
bool is_frame_name(std::string_view name) {
  return !name.starts_with('.') && has_image_extension(name);
}

}  // namespace

file_watch::file_watch(std::string path, bool take_existing)
    : name_{std::move(path)}, events_{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)} {
  if (!events_) throw file_error{name_, "cannot be watched: " + system_cause()};
  std::error_code failure;
  auto real = fs::weakly_canonical(fs::absolute(name_, failure), failure);
  if (failure) throw file_error{name_, failure.message()};
  if (!real.has_filename()) real = real.parent_path();
  path_ = real;
  auto const status = fs::status(real, failure);
  if (name_ == "-" || fs::is_other(status)) {
    throw file_error{name_, "only a file or a folder can be followed"};
  }

  // Watching the folder round it shows when it is made or replaced.
  parent_watch_ = watch(real.parent_path(), fs::is_directory(status) ? arrivals : writes);
  if (fs::is_directory(status)) {
    watch_as_folder(take_existing);
  } else if (take_existing) {
    enqueue(path_, true);
  } else {
    static_cast<void>(copy_if_new(path_, true));  // To tell new contents from these.
  }
}

std::shared_ptr<input_file> file_watch::next() {
  read_events();
  while (!queue_.empty()) {
    auto const file = finished_.extract(queue_.front());
    queue_.pop_front();
    if (file.empty()) continue;
    if (auto copy = copy_if_new(file.key(), file.mapped())) return copy;
  }
  return nullptr;
}

int file_watch::watch(std::string const& folder, std::uint32_t mask) {
  int const id =
      inotify_add_watch(events_.get(), folder.c_str(), mask | IN_ONLYDIR | IN_EXCL_UNLINK);
  if (id < 0) throw file_error{name_, "cannot watch " + folder + ": " + system_cause()};
  return id;
}

void file_watch::watch_as_folder(bool take_existing) {
  folder_watch_ = watch(path_, writes);
  if (!take_existing) return;
  for (auto const& name : list_naturally(path_)) {
    if (is_frame_name(name)) enqueue(path_ + '/' + name, true);
  }
}

void file_watch::read_events() {
  alignas(inotify_event) std::array<char, 1 << 14> buffer;
  for (ssize_t count = 0; (count = read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    for (auto const* at = buffer.data(); at < buffer.data() + count;) {
      auto const& event = *reinterpret_cast<inotify_event const*>(at);
      at += sizeof event + event.len;
      if ((event.mask & IN_Q_OVERFLOW) != 0) {
        throw file_error{name_, "files were written faster than they could be followed"};
      }
      if (event.len == 0) continue;
      if (event.wd == folder_watch_ && is_frame_name(event.name)) {
        note_event(path_ + '/' + event.name, event.mask);
      } else if (event.wd == parent_watch_ && fs::path{path_}.filename() == event.name) {
        (event.mask & IN_ISDIR) != 0 ? watch_as_folder(true) : note_event(path_, event.mask);
      }
    }
  }
}

void file_watch::note_event(std::string const& path, std::uint32_t mask) {
  if ((mask & (IN_CREATE | IN_MODIFY)) != 0) {
    open_files_.insert(path);
    finished_.erase(path);
  } else {
    enqueue(path, open_files_.erase(path) > 0 || (mask & IN_MOVED_TO) != 0);
  }
}

void file_watch::enqueue(std::string const& path, bool was_written) {
  // In a folder, a file that was only touched is an old frame.
  if (!was_written && path != path_) return;
  queue_.push_back(path);
  finished_[path] |= was_written;
}

std::shared_ptr<input_file> file_watch::copy_if_new(std::string const& path, bool was_written) {
  file_descriptor const file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  if (!file && errno == ENOENT) return nullptr;
  struct stat before {};
  if (!file || fstat(file.get(), &before) != 0) throw file_error{path, system_cause()};
  if (!S_ISREG(before.st_mode) || is_latest_again(path, before)) return nullptr;

  std::vector<std::byte> bytes(before.st_size);
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    auto const count = read(file.get(), &bytes[filled], bytes.size() - filled);
    if (count < 0) throw file_error{path, system_cause()};
    if (count == 0) return nullptr;
    filled += count;
  }
  // A writer that has begun again may have left a mixture of two versions.
  struct stat after {};
  fstat(file.get(), &after);
  read_events();
  if (!same_contents(before, after) || open_files_.contains(path) || finished_.contains(path)) {
    return nullptr;
  }

  // Writes through a mapping raise no event, so there only new bytes tell a write from a touch.
  auto const hash =
      std::hash<std::string_view>{}({reinterpret_cast<char const*>(bytes.data()), bytes.size()});
  if (std::exchange(latest_hash_, hash) == hash && !was_written) return nullptr;
  latest_path_ = path;
  latest_status_ = before;
  return std::make_shared<input_file>(path, std::move(bytes));
}

/// An event can come after its version was copied, and a finished file can be renamed.
bool file_watch::is_latest_again(std::string const& path, struct stat const& status) const {
  return same_contents(status, latest_status_) &&
         (path != latest_path_ || status.st_ctim == latest_status_.st_ctim);
}

}  // namespace pxcmp::io
