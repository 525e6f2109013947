#include "converge/child_process.hpp"

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file_descriptor.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp {
namespace {

pid_t spawn(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  pid_t id = 0;
  int const failure =
      posix_spawnp(&id, pointers.front(), &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw file_error{words.front(), "cannot be run: " + system_cause(failure)};
  return id;
}

struct process {
  pid_t id = 0;
  pid_t group = 0;
};

std::multimap<pid_t, process> processes_by_parent() {
  std::multimap<pid_t, process> all;
  std::error_code failure;
  for (std::filesystem::directory_iterator each{"/proc", failure}, end; each != end;
       each.increment(failure)) {
    // The line is "id (name) state parent group ...", and the name may hold anything.
    std::string line;
    std::getline(std::ifstream{each->path() / "stat"}, line, '\0');
    auto const name_end = line.rfind(')');
    if (name_end == std::string::npos) continue;
    std::istringstream fields{line.substr(0, line.find(' ')) + line.substr(name_end + 1)};
    process found;
    pid_t parent = 0;
    if (char state = 0; fields >> found.id >> state >> parent >> found.group) {
      all.emplace(parent, found);
    }
  }
  return all;
}

/// The process groups of a command and its descendants: `timeout` in a script starts a new one.
std::set<pid_t> groups_under(pid_t command) {
  auto others = processes_by_parent();
  std::set<pid_t> groups{command};
  for (std::vector<pid_t> parents{command}; !parents.empty();) {
    auto const parent = parents.back();
    parents.pop_back();
    while (auto const child = others.extract(parent)) {
      auto const [id, group] = child.mapped();
      parents.push_back(id);
      if (group > 1 && group != getpgrp()) groups.insert(group);
    }
  }
  return groups;
}

}  // namespace

child_process::child_process(std::vector<std::string> words) : id_{spawn(words)} {
  try {
    waiter_ = std::thread{[this] { wait_for_exit(); }};
  } catch (...) {
    kill_and_reap();
    throw;
  }
}

child_process::~child_process() {
  if (!has_exited()) {
    constexpr int grace_ms = 1000;
    auto const groups = groups_under(id_);
    for (auto const group : groups) kill(-group, SIGTERM);
    pollfd exited{exit_descriptor(), POLLIN, 0};
    while (poll(&exited, 1, grace_ms) < 0 && errno == EINTR) continue;
    for (auto const group : groups) kill(-group, SIGKILL);
    // By its own number, in case it has left its group.
    kill(id_, SIGKILL);
  }
  waiter_.join();
  kill_and_reap();
}

void child_process::wait_for_exit() {
  siginfo_t ending{};
  int status = 0;
  // Left unreaped, so that no other process can take its number before its group is killed.
  while ((status = waitid(P_PID, id_, &ending, WEXITED | WNOWAIT)) != 0 && errno == EINTR) continue;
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

void child_process::kill_and_reap() const {
  kill(-id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

}  // namespace pxcmp
