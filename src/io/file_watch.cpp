#include "io/file_watch.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include <sys/inotify.h>

#include "core/resolved_path.hpp"
#include "io/frame_folder.hpp"
#include "io/open_source.hpp"

namespace pxcmp::io {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::uint32_t arrivals = IN_CREATE | IN_MOVED_TO;
constexpr std::uint32_t writes = arrivals | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB;

constexpr auto poll_interval = 20ms;
/// In a large folder, polls are spaced so that they take at most a part in this many of the time.
constexpr int time_per_poll_time = 20;
/// A file whose writer we cannot see is taken to be finished once it has been still this long.
constexpr auto settling_time = 60ms;
/// One that is rewritten faster would give no state at all, so after this long it is tried as it
/// is.
constexpr auto longest_unrest = 1s;

fs::path without_last_slash(fs::path const& path) {
  return path.has_filename() ? path : path.parent_path();
}

/// Another machine's file is stale once it has been replaced.
bool is_gone(int cause) { return cause == ENOENT || cause == ENOTDIR || cause == ESTALE; }

/// Nothing if it shrinks or goes meanwhile.
std::optional<std::vector<std::byte>> read_bytes(std::string const& path, int descriptor,
                                                 std::uint64_t size) {
  std::vector<std::byte> bytes(size);
  for (std::size_t filled = 0; filled < size;) {
    auto const count = read(descriptor, &bytes[filled], size - filled);
    if (count < 0 && !is_gone(errno)) throw file_error{path, system_cause()};
    if (count <= 0) return std::nullopt;
    filled += count;
  }
  return bytes;
}

}  // namespace

// Where the system has no inotify to spare, polling finds every file.
bool file_watch::is_frame_name(std::string_view name) const {
  // Writers give unfinished files hidden names, or endings such as ".part".
  if (name.starts_with('.')) return false;
  return has_image_extension(name) ||
         (takes_dumps_ && may_be_dump(name) && !has_extension(name, "part partial tmp temp"));
}

file_watch::file_watch(std::string name, bool take_existing, bool takes_dumps)
    : name_{std::move(name)},
      takes_dumps_{takes_dumps},
      events_{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)} {
  std::error_code failure;
  absolute_name_ = without_last_slash(fs::absolute(name_, failure));
  if (failure) throw file_error{name_, failure.message()};
  auto const status = fs::status(absolute_name_, failure);
  if (failure && failure != std::errc::no_such_file_or_directory) {
    throw file_error{name_, failure.message()};
  }
  if (name_ == "-" || fs::is_other(status)) {
    throw file_error{name_, "only a file or a folder can be followed"};
  }
  retarget();
  std::string const folder =
      target_.is_folder ? fs::path{target_.path} : fs::path{target_.path}.parent_path();
  if (access(folder.c_str(), R_OK) != 0) {
    throw file_error{name_, "cannot watch " + folder + ": " + system_cause()};
  }

  for (auto const& path : list_files()) {
    if (take_existing) {
      enqueue(path, {true});
    } else if (!target_.is_folder) {
      static_cast<void>(copy_if_new(path, {true}));  // To tell new contents from these.
    } else if (auto const version = file_version::of(path)) {
      known_[path] = *version;
    }
  }
}

double file_watch::seconds_to_poll() const {
  return std::max(0.0, std::chrono::duration<double>{next_poll_ - clock::now()}.count());
}

std::shared_ptr<input_file> file_watch::next() {
  read_events();
  if (finished_.empty()) follow_name();
  if (finished_.empty() && clock::now() >= next_poll_) poll(true);
  while (!queue_.empty()) {
    auto const file = finished_.extract(queue_.front());
    queue_.pop_front();
    if (file.empty()) continue;
    if (auto copy = copy_if_new(file.key(), file.mapped())) return copy;
  }
  return nullptr;
}

void file_watch::take_remaining() {
  read_events();
  follow_name();
  poll(false);
}

bool file_watch::retarget() {
  auto const path = without_last_slash(resolved_path(absolute_name_));
  // This also makes a network file system forget that a name in the folder was missing.
  static_cast<void>(file_version::of(path.parent_path()));
  std::error_code missing;
  target now{path, fs::is_directory(path, missing)};
  // Asking again for the same folder gives the same number.
  auto const watch = [this](fs::path const& folder, std::uint32_t mask) {
    return inotify_add_watch(events_.get(), folder.c_str(),
                             mask | IN_ONLYDIR | IN_EXCL_UNLINK | IN_MASK_ADD);
  };
  now.parent_watch = watch(path.parent_path(), now.is_folder ? arrivals : writes);
  if (now.is_folder) now.folder_watch = watch(path, writes);
  now.link_watch = watch(fs::path{absolute_name_}.parent_path(), arrivals);

  auto const old = std::exchange(target_, now);
  for (int const each : {old.parent_watch, old.folder_watch, old.link_watch}) {
    if (each >= 0 && each != now.parent_watch && each != now.folder_watch &&
        each != now.link_watch) {
      inotify_rm_watch(events_.get(), each);
    }
  }
  return now.path != old.path || now.is_folder != old.is_folder ||
         (now.is_folder ? now.folder_watch != old.folder_watch
                        : now.parent_watch != old.parent_watch);
}

void file_watch::follow_name() {
  if (!retarget()) return;
  open_files_.clear();
  sightings_.clear();
  for (auto const& path : list_files()) enqueue(path, {true});
}

std::vector<std::string> file_watch::list_files() const {
  if (!target_.is_folder) return {target_.path};
  std::vector<std::string> paths;
  try {
    for (auto const& name : list_naturally(target_.path)) {
      if (is_frame_name(name)) paths.push_back(target_.path + '/' + name);
    }
  } catch (file_error const&) {
    return {};  // It has just been removed, and may come back.
  }
  return paths;
}

void file_watch::poll(bool waits_until_still) {
  auto const start = clock::now();
  decltype(known_) still_there;
  std::vector<std::pair<std::string, file_version>> unknown;
  for (auto const& path : list_files()) {
    auto const version = file_version::of(path);
    if (!version) continue;
    if (!is_known(path, *version)) unknown.emplace_back(path, *version);
    still_there.insert(known_.extract(path));
  }
  known_.swap(still_there);
  auto const now = clock::now();
  next_poll_ = now + std::max<clock::duration>(poll_interval, (now - start) * time_per_poll_time);

  // A writer on this machine has raised its events by now, and they know better.
  read_events();
  bool is_in_turn = true;
  for (auto const& [path, version] : unknown) {
    if (open_files_.contains(path) || finished_.contains(path) || is_known(path, version)) continue;
    is_in_turn = (has_settled(path, version) || !waits_until_still) && is_in_turn;
    if (is_in_turn) enqueue(path, {true, version});
  }
  if (unknown.empty()) sightings_.clear();
}

bool file_watch::is_known(std::string const& path, file_version const& version) const {
  auto const known = known_.find(path);
  return known != known_.end() && known->second.has_contents_of(version);
}

bool file_watch::has_settled(std::string const& path, file_version const& version) {
  auto const now = clock::now();
  auto& seen = sightings_.try_emplace(path, sighting{version, now, now}).first->second;
  if (!std::exchange(seen.version, version).has_contents_of(version)) seen.still_since = now;
  return now - seen.still_since >= settling_time || now - seen.changing_since >= longest_unrest;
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
      if (event.len == 0 || (event.mask & IN_ISDIR) != 0) continue;
      if (event.wd == target_.folder_watch && is_frame_name(event.name)) {
        note_event(target_.path + '/' + event.name, event.mask);
      } else if (event.wd == target_.parent_watch &&
                 fs::path{target_.path}.filename() == event.name) {
        note_event(target_.path, event.mask);
      }
    }
  }
}

void file_watch::note_event(std::string const& path, std::uint32_t mask) {
  if ((mask & IN_MODIFY) != 0) {
    open_files_.insert(path);
    finished_.erase(path);
  } else if ((mask & arrivals) != 0) {
    open_files_.erase(path);
    // A link to a finished file raises no further event. Any other new file is empty, or has a
    // write to follow.
    auto const version = file_version::of(path);
    if (version && (version->size > 0 || (mask & IN_MOVED_TO) != 0)) enqueue(path, {true});
  } else if ((mask & IN_CLOSE_WRITE) != 0 && open_files_.erase(path) > 0) {
    enqueue(path, {true});
  } else if (!open_files_.contains(path)) {
    // In a folder, an old frame stays old when it is touched.
    if (path == target_.path) return enqueue(path, {false});
    auto const version = file_version::of(path);
    if (version && known_.contains(path) && !finished_.contains(path)) known_[path] = *version;
  }
}

void file_watch::enqueue(std::string const& path, arrival const& cause) {
  queue_.push_back(path);
  auto& waiting = finished_[path];
  waiting = {waiting.was_written || cause.was_written, cause.settled};
}

std::shared_ptr<input_file> file_watch::copy_if_new(std::string const& path, arrival const& cause) {
  // If a link has taken the target's place, its file is for `follow_name` to find.
  int const links = target_.is_folder ? 0 : O_NOFOLLOW;
  file_descriptor const file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | links)};
  if (!file && !is_gone(errno) && errno != ELOOP) throw file_error{path, system_cause()};
  auto const version = file ? file_version::of(file.get()) : std::nullopt;
  if (!version || (cause.settled && !cause.settled->has_contents_of(*version))) return nullptr;
  if (cause.was_written && was_given(path, *version)) {
    known_[path] = *version;
    return nullptr;
  }

  auto bytes = read_bytes(path, file.get(), version->size);
  // A writer that has begun again may have left a mixture of two versions.
  auto const after = file_version::of(file.get());
  read_events();
  if (auto const again = finished_.find(path); again != finished_.end()) {
    again->second.was_written |= cause.was_written;
    return nullptr;
  }
  if (!bytes || !after || !after->has_contents_of(*version) || open_files_.contains(path)) {
    return nullptr;
  }

  known_[path] = *version;
  sightings_.erase(path);
  auto const hash =
      std::hash<std::string_view>{}({reinterpret_cast<char const*>(bytes->data()), bytes->size()});
  if (std::exchange(latest_hash_, hash) == hash && !cause.was_written) return nullptr;
  latest_path_ = path;
  latest_version_ = *version;
  return std::make_shared<input_file>(path, std::move(*bytes));
}

/// An event can come after its version was copied, and a finished file can be renamed. But another
/// link to it is another frame.
bool file_watch::was_given(std::string const& path, file_version const& version) const {
  if (path == latest_path_) return version == latest_version_;
  if (auto const known = known_.find(path); known != known_.end() && known->second == version) {
    return target_.is_folder;
  }
  if (!version.has_contents_of(latest_version_)) return false;
  auto const under_old_name = file_version::of(latest_path_);
  return !under_old_name || under_old_name->inode != version.inode;
}

}  // namespace pxcmp::io
