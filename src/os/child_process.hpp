#pragma once

#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "os/deadline.hpp"
#include "os/executor.hpp"
#include "os/process_family.hpp"
#include "pxcmp/interruption.hpp"

namespace pxcmp {

/// A command that runs without a shell, in a process group of its own. It reads /dev/null, and
/// both of its outputs go to standard error.
class child_process {
 public:
  /// The first word is looked up on the PATH. `family` must outlive this object.
  /// @throws file_error if it cannot be started.
  child_process(std::vector<std::string> words, process_family& family);
  child_process(child_process const&) = delete;
  child_process& operator=(child_process const&) = delete;
  /// Kills what is left of its group. If the command still runs, the whole family is stopped first.
  ~child_process();

  /// For `deadline::wait_for`: readable once the command has exited. If the system has no thread
  /// to spare, only `has_exited` finds that out.
  [[nodiscard]] int exit_descriptor() const { return exit_.descriptor(); }
  [[nodiscard]] bool has_exited();
  /// Waits for the exit. False if the deadline came first.
  [[nodiscard]] bool wait(deadline const& until);

  /// How it failed, such as "exited with status 3"; nothing if it did not, or is still running.
  [[nodiscard]] std::optional<std::string> failure() const {
    return exit_.requested() ? failure_ : std::nullopt;
  }

 private:
  /// `flags` is 0 to wait, or WNOHANG.
  void look_for_exit(int flags);

  process_family& family_;
  interruption exit_;
  pid_t id_;
  std::optional<std::string> failure_;
  /// A thread, because containers often forbid pidfd_open and a library may not take SIGCHLD.
  executor threads_{2};
  std::optional<executor::task> waiter_;
};

}  // namespace pxcmp
