#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/file_version.hpp"
#include "io/input_file.hpp"
#include "os/file_descriptor.hpp"

namespace pxcmp::io {

/// The versions of a file that is overwritten or replaced, or the images that a folder gains.
///
/// A version is a close after writing, or a rename or link into place. A write that raises no
/// event, as from another machine, is found by polling, and counts once the file is still. None is
/// given twice, and one that was written to again before it could be copied is not given at all.
///
/// It is the name that is followed, through whatever links and folders it leads at the time.
class file_watch {
 public:
  /// `name` need not exist yet, but its folder must.
  /// @throws file_error
  file_watch(std::string name, bool take_existing, bool takes_dumps = false);

  /// For `poll`: readable when `next` may have something new.
  [[nodiscard]] int descriptor() const { return events_.get(); }
  /// `next` should be called again after this long, even without an event.
  [[nodiscard]] double seconds_to_poll() const;

  /// A copy in memory of the oldest new version. Null if there is none; it never waits.
  /// @throws file_error
  [[nodiscard]] std::shared_ptr<input_file> next();

  /// The writer has ended, so `next` gives what is there without waiting for it to be still.
  void take_remaining();

 private:
  using clock = std::chrono::steady_clock;

  /// What the name leads to.
  struct target {
    std::string path;
    bool is_folder = false;
    /// The watches on the folder round it and on itself. A folder that is remade gets a new one.
    int parent_watch = -1;
    int folder_watch = -1;
    /// The watch on the folder round the name, which wakes us when a link there is replaced.
    int link_watch = -1;
  };

  /// Why a file waits to be copied.
  struct arrival {
    /// If not, it was only touched or written through a mapping, and counts if its bytes are new.
    bool was_written = false;
    /// For one found by polling, the version that was seen to be still.
    std::optional<file_version> settled;
  };

  /// A version that no event has announced.
  struct sighting {
    file_version version;
    clock::time_point still_since;
    clock::time_point changing_since;
  };

  [[nodiscard]] bool is_frame_name(std::string_view name) const;
  /// Moves the watches to where the name leads now. Returns whether that is somewhere new.
  bool retarget();
  void follow_name();
  [[nodiscard]] std::vector<std::string> list_files() const;
  void poll(bool waits_until_still);
  [[nodiscard]] bool is_known(std::string const& path, file_version const& version) const;
  [[nodiscard]] bool has_settled(std::string const& path, file_version const& version);
  void read_events();
  void note_event(std::string const& path, std::uint32_t mask);
  void enqueue(std::string const& path, arrival const& cause);
  [[nodiscard]] std::shared_ptr<input_file> copy_if_new(std::string const& path,
                                                        arrival const& cause);
  [[nodiscard]] bool was_given(std::string const& path, file_version const& version) const;

  std::string name_;
  bool takes_dumps_;
  std::string absolute_name_;
  file_descriptor events_;
  target target_;
  clock::time_point next_poll_;

  /// Files that were written to and are not closed yet.
  std::set<std::string> open_files_;
  /// The finished files in order, and those of them that still count.
  std::deque<std::string> queue_;
  std::map<std::string, arrival> finished_;
  /// The version of each file that has been dealt with.
  std::map<std::string, file_version> known_;
  std::map<std::string, sighting> sightings_;

  std::string latest_path_;
  file_version latest_version_;
  std::size_t latest_hash_ = 0;
};

}  // namespace pxcmp::io
