#include "os/process_family.hpp"

#include <algorithm>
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

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/deadline.hpp"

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

}  // namespace

// The name is unique, so that a loop inside a step keeps the outer loop's mark too.
process_family::process_family(std::string const& scratch_folder)
    : mark_{fmt::format("PXCMP_LOOP_{}_{}=1", getpid(), std::random_device{}())},
      guard_{{"loop-guard", mark_, std::to_string(own_group_), scratch_folder}} {}

void process_family::set_command(pid_t id) {
  command_ = id;
  // A guard that was stopped or killed must not hold up the loop.
  send(guard_.socket(), &id, sizeof id, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void stop_family(std::string const& mark, pid_t command, pid_t spared_group) {
  using namespace std::chrono_literals;
  std::set<pid_t> groups;
  if (command != 0) groups.insert(command);
  find_groups(mark, spared_group, groups);
  if (groups.empty()) return;
  for (auto const group : groups) kill(-group, SIGTERM);
  for (deadline const grace{1}; find_groups(mark, spared_group, groups) && !grace.passed();) {
    std::this_thread::sleep_for(5ms);
  }
  for (auto const group : groups) kill(-group, SIGKILL);
}

}  // namespace pxcmp
