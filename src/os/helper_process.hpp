#pragma once

#include <string>
#include <vector>

#include <sys/types.h>

#include "os/file_descriptor.hpp"

namespace pxcmp {

/// One of the programs that are installed with the modules, which ends with this object.
///
/// Its standard input is a socket to us, and it holds none of our other files, so whoever reads our
/// output does not wait for it. In its own process group, it gets no Ctrl-C.
class helper_process {
 public:
  /// The first word is the program's name.
  /// @throws error if it is missing or cannot be started.
  explicit helper_process(std::vector<std::string> words);
  helper_process(helper_process const&) = delete;
  helper_process& operator=(helper_process const&) = delete;
  ~helper_process() { stop(); }

  [[nodiscard]] int socket() const { return socket_.get(); }

  /// Kills it, and returns the status that `waitpid` gives.
  int stop();

  /// False in the child of a host program that forks, which inherits this object.
  [[nodiscard]] bool is_ours() const { return starter_ == getpid(); }

 private:
  file_descriptor socket_;
  pid_t id_ = 0;
  pid_t starter_ = getpid();
};

}  // namespace pxcmp
