#include "os/process_family.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <set>
#include <sstream>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/deadline.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp {
namespace {

namespace fs = std::filesystem;

struct process {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t group = 0;
  /// In clock ticks since the machine started.
  std::uint64_t start_time = 0;
};

/// Nothing unless `folder`, in /proc, is that of a process which still runs.
std::optional<process> read_process(fs::path const& folder) {
  // The line is "id (name) state parent group", 16 other fields, and the start time. The name may
  // hold anything.
  std::string line;
  std::getline(std::ifstream{folder / "stat"}, line, '\0');
  auto const name_end = line.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  std::istringstream fields{line.substr(0, line.find(' ')) + line.substr(name_end + 1)};
  process found;
  char state = 0;
  fields >> found.id >> state >> found.parent >> found.group;
  for (int skipped = 0; skipped < 16; ++skipped) fields >> line;
  return fields >> found.start_time && state != 'Z' ? std::optional{found} : std::nullopt;
}

/// Those that this one might have started.
std::vector<process> younger_processes() {
  auto const self = read_process("/proc/self");
  std::vector<process> all;
  std::error_code failure;
  for (fs::directory_iterator each{"/proc", failure}, end; self && each != end;
       each.increment(failure)) {
    auto const other = read_process(each->path());
    if (other && other->start_time >= self->start_time) all.push_back(*other);
  }
  return all;
}

bool has_variable(process const& owner, std::string const& variable) {
  std::ifstream environment{fmt::format("/proc/{}/environ", owner.id)};
  for (std::string each; std::getline(environment, each, '\0');) {
    if (each == variable) return true;
  }
  return false;
}

/// Adds the groups that the family has now. Returns whether anything runs in any of `groups`.
bool find_groups(std::string const& mark, pid_t spared, std::set<pid_t>& groups) {
  auto all = younger_processes();
  auto strangers = std::partition(all.begin(), all.end(), [&](process const& each) {
    return groups.contains(each.group) || has_variable(each, mark);
  });
  for (auto member = all.begin(); member != strangers; ++member) {
    strangers = std::partition(strangers, all.end(),
                               [&](process const& each) { return each.parent == member->id; });
    if (member->group > 1 && member->group != spared) groups.insert(member->group);
  }
  return strangers != all.begin();
}

std::shared_ptr<std::atomic<pid_t>> shared_with_children() {
  using id = std::atomic<pid_t>;
  void* const page =
      mmap(nullptr, sizeof(id), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc{};
  return {new (page) id{0}, [](id* mapped) { munmap(mapped, sizeof(id)); }};
}

}  // namespace

// The name is unique, so that a loop inside a step keeps the outer loop's mark too.
process_family::process_family(std::string const& scratch_folder)
    : mark_{fmt::format("PXCMP_LOOP_{}_{}=1", getpid(), std::random_device{}())},
      own_group_{getpgrp()},
      command_{shared_with_children()} {
  std::array ends{-1, -1};
  guard_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  file_descriptor const guards_end{ends[0]};
  lifeline_ = file_descriptor{ends[1]};
  if (guard_ < 0) throw error{"cannot start a process: " + system_cause()};
  if (guard_ == 0) guard(guards_end.get(), scratch_folder);
  // It must outlive a signal to our whole group.
  setpgid(guard_, guard_);
}

process_family::~process_family() {
  stop();
  kill(guard_, SIGKILL);
  while (waitpid(guard_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void process_family::guard(int lifeline, std::string const& scratch_folder) const noexcept {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  prctl(PR_SET_NAME, "loop-guard");  // So that killing pxcmp by name spares it.
  // Whoever reads our output waits until every copy of it is closed.
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  char nothing = 0;
  if (read(STDIN_FILENO, &nothing, 1) == 0) {
    stop();
    std::error_code ignored;
    if (!scratch_folder.empty()) fs::remove_all(scratch_folder, ignored);
  }
  _exit(0);
}

void process_family::stop() const {
  using namespace std::chrono_literals;
  std::set<pid_t> groups;
  if (pid_t const command = *command_; command != 0) groups.insert(command);
  find_groups(mark_, own_group_, groups);
  if (groups.empty()) return;
  for (auto const group : groups) kill(-group, SIGTERM);
  for (deadline const grace{1}; find_groups(mark_, own_group_, groups) && !grace.passed();) {
    std::this_thread::sleep_for(5ms);
  }
  for (auto const group : groups) kill(-group, SIGKILL);
}

}  // namespace pxcmp
