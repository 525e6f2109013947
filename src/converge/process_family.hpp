#pragma once

#include <string>

#include <sys/types.h>

namespace pxcmp {

/// All the processes that some commands start, even daemons, which leave their parent and group.
///
/// They are known by a variable in the environment that they inherit. Adopting orphans would find
/// those that clear it too, but would change how the whole host program treats its children.
class process_family {
 public:
  process_family();
  process_family(process_family const&) = delete;
  process_family& operator=(process_family const&) = delete;
  ~process_family() { stop(); }

  /// "NAME=VALUE", for the environment of each command.
  [[nodiscard]] std::string const& mark() const { return mark_; }

  /// Sends SIGTERM to the groups of the marked processes, of `command` if there is one, and of
  /// their descendants. Whatever is left of them a second later gets SIGKILL.
  void stop(pid_t command = 0) const;

 private:
  std::string mark_;
};

}  // namespace pxcmp
