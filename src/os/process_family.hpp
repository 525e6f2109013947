#pragma once

#include <atomic>
#include <memory>
#include <string>

#include <sys/types.h>

#include "core/file_descriptor.hpp"

namespace pxcmp {

/// All the processes that some commands start, even daemons, which leave their parent and group.
///
/// They are known by a variable in the environment that they inherit. Adopting orphans would find
/// those that clear it too, but would change how the whole host program treats its children.
///
/// A killed process can stop nobody, so a guard process waits for this one's end and then does.
class process_family {
 public:
  /// The guard also removes `scratch_folder`, if there is one.
  /// @throws error if it cannot be started.
  explicit process_family(std::string const& scratch_folder = {});
  process_family(process_family const&) = delete;
  process_family& operator=(process_family const&) = delete;
  ~process_family();

  /// "NAME=VALUE", for the environment of each command.
  [[nodiscard]] std::string const& mark() const { return mark_; }

  /// The command that runs now, which may have cleared its environment; 0 for none.
  void set_command(pid_t id) { *command_ = id; }

  /// Sends SIGTERM to the groups of the marked processes, of the command, and of their descendants.
  /// Whatever is left of them a second later gets SIGKILL.
  void stop() const;

 private:
  [[noreturn]] void guard(int lifeline, std::string const& scratch_folder) const noexcept;

  std::string mark_;
  /// The host program's, which is never signalled.
  pid_t own_group_;
  /// In memory that the guard shares.
  std::shared_ptr<std::atomic<pid_t>> command_;
  /// The guard reads the other end of this pipe, which the system closes however we end.
  file_descriptor lifeline_;
  pid_t guard_ = 0;
};

}  // namespace pxcmp
