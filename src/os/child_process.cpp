#include "os/child_process.hpp"

#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/file_descriptor.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp {
namespace {

pid_t spawn(std::vector<std::string>& words, std::string mark) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  std::vector<char*> environment{mark.data()};
  for (auto** each = environ; each != nullptr && *each != nullptr; ++each) {
    environment.push_back(*each);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  pid_t id = 0;
  int const failure = posix_spawnp(&id, pointers.front(), &actions, &attributes, pointers.data(),
                                   environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw file_error{words.front(), "cannot be run: " + system_cause(failure)};
  return id;
}

}  // namespace

child_process::child_process(std::vector<std::string> words, process_family& family)
    : family_{family}, id_{spawn(words, family.mark())} {
  family_.set_command(id_);
  waiter_.emplace(threads_, [this] { look_for_exit(0); });
}

child_process::~child_process() {
  if (!has_exited()) {
    family_.stop();
    // By its own number, in case it has left its group.
    kill(id_, SIGKILL);
  }
  waiter_.reset();
  kill(-id_, SIGKILL);
  family_.set_command(0);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

bool child_process::has_exited() {
  if (!waiter_->found_thread() && !exit_.requested()) look_for_exit(WNOHANG);
  return exit_.requested();
}

bool child_process::wait(deadline const& until) {
  constexpr double seconds_between_looks = 0.002;
  auto const patience =
      waiter_->found_thread() ? std::nullopt : std::optional{seconds_between_looks};
  while (!until.passed()) {
    if (has_exited()) return true;
    static_cast<void>(until.wait_for({exit_descriptor()}, patience));
  }
  return false;
}

void child_process::look_for_exit(int flags) {
  siginfo_t ending{};
  int status = 0;
  // Left unreaped, so that no other process can take its number before its group is killed.
  flags |= WEXITED | WNOWAIT;
  while ((status = waitid(P_PID, id_, &ending, flags)) != 0 && errno == EINTR) continue;
  if (status == 0 && ending.si_pid == 0) return;
  if (status != 0) {
    failure_ = "could not be waited for: " + system_cause();
  } else if (ending.si_code != CLD_EXITED) {
    failure_ =
        fmt::format("was killed by signal {} ({})", ending.si_status, strsignal(ending.si_status));
  } else if (ending.si_status != 0) {
    failure_ = fmt::format("exited with status {}", ending.si_status);
  }
  exit_.request();
}

}  // namespace pxcmp
