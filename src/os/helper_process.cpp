#include "os/helper_process.hpp"

#include <array>
#include <csignal>
#include <utility>

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "core/module.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp {

helper_process::helper_process(std::vector<std::string> words) {
  auto const path = find_module_file(words.front());
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw error{"cannot start " + path + ": " + system_cause()};
  }
  socket_ = file_descriptor{ends[0]};
  file_descriptor const its_end{ends[1]};

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, its_end.get(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
  posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP);
  int const failure = posix_spawn(&id_, path.c_str(), &files, &settings, pointers.data(), environ);
  posix_spawnattr_destroy(&settings);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw error{"cannot start " + path + ": " + system_cause(failure)};
}

int helper_process::stop() {
  int status = 0;
  if (id_ == 0 || !is_ours()) return status;
  kill(id_, SIGKILL);
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  id_ = 0;
  return status;
}

}  // namespace pxcmp
