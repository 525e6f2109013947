#include "os/cpu_quota.hpp"

#include <map>

#include <doctest/doctest.h>

#include "support/scratch_folder.hpp"

namespace pxcmp::test {
namespace {

std::optional<int> quota_with(std::string const& groups,
                              std::map<std::string, std::string> const& files) {
  scratch_folder const folder;
  for (auto const& [name, text] : files) {
    std::filesystem::create_directories(std::filesystem::path{folder.file(name)}.parent_path());
    static_cast<void>(folder.write(name, text + '\n'));
  }
  return cpu_quota(folder.write("groups", groups), folder.path());
}

TEST_CASE("a quota is rounded up to whole cores") {
  CHECK(quota_with("0::/\n", {{"cpu.max", "200000 100000"}}) == 2);
  CHECK(quota_with("0::/\n", {{"cpu.max", "250000 100000"}}) == 3);
  CHECK(quota_with("0::/\n", {{"cpu.max", "1000 100000"}}) == 1);
}

TEST_CASE("the least quota of nested groups holds") {
  CHECK(quota_with("0::/pod/box/job\n", {{"pod/cpu.max", "300000 100000"},
                                         {"pod/box/cpu.max", "400000 50000"},
                                         {"pod/box/job/cpu.max", "max 100000"},
                                         {"other/cpu.max", "100000 100000"}}) == 3);
}

TEST_CASE("cgroup v1 is read, also where the container's group is the mount's root") {
  std::map<std::string, std::string> const files{{"cpu/cpu.cfs_quota_us", "600000"},
                                                 {"cpu/cpu.cfs_period_us", "100000"},
                                                 {"cpu/job/cpu.cfs_quota_us", "200000"},
                                                 {"cpu/job/cpu.cfs_period_us", "50000"}};
  CHECK(quota_with("5:cpuset:/job\n4:cpu,cpuacct:/docker/1f\n0::/\n", files) == 6);
  CHECK(quota_with("4:cpuacct,cpu:/docker/1f/job\n", files) == 4);
  CHECK(quota_with("1:cpu:/job", files) == 4);
}

TEST_CASE("without a quota there is no limit") {
  CHECK_FALSE(quota_with("", {}));
  CHECK_FALSE(quota_with("nonsense\n0::/gone\n", {}));
  CHECK_FALSE(quota_with("0::/\n", {{"cpu.max", "max 100000"}}));
  CHECK_FALSE(quota_with("1:cpu:/\n", {{"cpu/cpu.cfs_quota_us", "-1"}}));
}

}  // namespace
}  // namespace pxcmp::test
