#pragma once

#include <string>

#include <sys/types.h>

#include "os/helper_process.hpp"

namespace pxcmp {

/// Sends SIGTERM to the groups of the processes that have `mark` in their environment, of `command`
/// unless it is 0, and of their descendants; but never to `spared_group`. Whatever is left of them
/// a second later gets SIGKILL.
void stop_family(std::string const& mark, pid_t command, pid_t spared_group);

/// All the processes that some commands start, even daemons, which leave their parent and group.
///
/// They are known by a variable in the environment that they inherit. Adopting orphans would find
/// those that clear it too, but would change how the whole host program treats its children.
///
/// A killed process can stop nobody, so `loop-guard` waits for this one's end and then does.
class process_family {
 public:
  /// The guard also removes `scratch_folder`, if there is one.
  /// @throws error if it cannot be started.
  explicit process_family(std::string const& scratch_folder = {});
  ~process_family() { stop(); }

  /// "NAME=VALUE", for the environment of each command.
  [[nodiscard]] std::string const& mark() const { return mark_; }

  /// The command that runs now, which may have cleared its environment; 0 for none.
  void set_command(pid_t id);

  void stop() const { stop_family(mark_, command_, own_group_); }

 private:
  std::string mark_;
  /// The host program's, which is never signalled.
  pid_t own_group_ = getpgrp();
  pid_t command_ = 0;
  /// It learns of our end from its socket, which the system closes however we end.
  helper_process guard_;
};

}  // namespace pxcmp
