#include "os/cpu_quota.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <string_view>

#include <fcntl.h>

#include "os/file_descriptor.hpp"

namespace pxcmp {
namespace {

constexpr int no_quota = INT_MAX;

/// Empty if it cannot be read. Every run pays for this, and a stream is slow to set up.
std::string text_of(std::string const& path) {
  file_descriptor const file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  std::array<char, 4096> piece;
  std::string text;
  for (ssize_t count = 0; file && (count = read(file.get(), piece.data(), piece.size())) > 0;) {
    text.append(piece.data(), count);
  }
  return text;
}

/// In v2 a group holds "QUOTA PERIOD" or "max PERIOD". In v1 it has a file for each, and -1 is max.
int quota_of(std::string const& group, bool is_v2) {
  auto const text = text_of(group + (is_v2 ? "/cpu.max" : "/cpu.cfs_quota_us"));
  char* rest = nullptr;
  auto const quota = std::strtoll(text.c_str(), &rest, 10);
  if (quota <= 0) return no_quota;
  auto const period_text = is_v2 ? rest : text_of(group + "/cpu.cfs_period_us");
  auto const period = std::strtoll(period_text.c_str(), nullptr, 10);
  if (period <= 0) return no_quota;
  return static_cast<int>(std::min<long long>((quota - 1) / period + 1, no_quota));
}

int least_quota(std::string const& mount, std::string path, bool is_v2) {
  if (path == "/" || path.starts_with("/..")) path.clear();
  // A container may have its own group as the mount's root, while the path starts at the host's.
  while (!path.empty() && access((mount + path).c_str(), F_OK) != 0) {
    path.erase(0, path.find('/', 1));
  }
  int least = quota_of(mount, is_v2);
  for (; path.starts_with('/'); path.erase(path.rfind('/'))) {
    least = std::min(least, quota_of(mount + path, is_v2));
  }
  return least;
}

}  // namespace

std::optional<int> cpu_quota(std::string const& group_list, std::string const& mounts) {
  int least = no_quota;
  auto const text = text_of(group_list);
  // Each line is "NUMBER:CONTROLLER,...:PATH", with no controllers for v2.
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    auto const line = text.substr(start, end - start);
    auto const first = line.find(':');
    auto const second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    auto const controllers = ',' + line.substr(first + 1, second - first - 1) + ',';
    bool const is_v2 = controllers == ",,";
    if (!is_v2 && controllers.find(",cpu,") == std::string::npos) continue;
    least = std::min(least,
                     least_quota(is_v2 ? mounts : mounts + "/cpu", line.substr(second + 1), is_v2));
  }
  return least == no_quota ? std::nullopt : std::optional{least};
}

}  // namespace pxcmp
