#include "write/whole_file.hpp"

#include <csignal>
#include <iterator>

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/wait.h>

#include "pxcmp/error.hpp"
#include "support/scratch_folder.hpp"

using namespace pxcmp;
namespace fs = std::filesystem;

namespace {

std::string text_in(std::string const& name) {
  std::ifstream file{name};
  return {std::istreambuf_iterator<char>{file}, {}};
}

}  // namespace

TEST_CASE("a file that is not committed leaves the old one, and nothing else") {
  test::scratch_folder const folder;
  auto const name = folder.write("a", "old");
  write::whole_file{name}.write("new");
  CHECK(text_in(name) == "old");
  CHECK(std::distance(fs::directory_iterator{folder.path()}, {}) == 1);
}

TEST_CASE("a process that is killed while it writes leaves no draft") {
  test::scratch_folder const folder;
  if (!file_descriptor{open(folder.file(".").c_str(), O_TMPFILE | O_WRONLY, 0)}) {
    MESSAGE("not checked: this file system has no unnamed files");
    return;
  }
  pid_t const child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    write::whole_file file{folder.file("trace.csv")};
    file.write("step,time");
    raise(SIGKILL);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WTERMSIG(status) == SIGKILL);
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("a commit goes through a link, and keeps the file's permissions") {
  test::scratch_folder const folder;
  auto const name = folder.write("a", "old");
  auto const owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(name, owner_only);
  fs::create_symlink("a", folder.file("link"));

  write::whole_file file{folder.file("link")};
  file.write("new");
  file.commit();
  CHECK(text_in(name) == "new");
  CHECK(fs::status(name).permissions() == owner_only);
  CHECK(write::is_same_file(folder.file("link"), name));
}

TEST_CASE("a folder in the way is refused at once") {
  test::scratch_folder const folder;
  CHECK_THROWS_AS(write::whole_file{folder.path()}, file_error);
}
