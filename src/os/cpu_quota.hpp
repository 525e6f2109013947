#pragma once

#include <optional>
#include <string>

namespace pxcmp {

/// The cores' worth of time that this process's control groups allow, rounded up: the least over
/// its own group and those round it, in cgroup v1 and v2. Nothing if none has a quota.
[[nodiscard]] std::optional<int> cpu_quota(std::string const& group_list = "/proc/self/cgroup",
                                           std::string const& mounts = "/sys/fs/cgroup");

}  // namespace pxcmp
