#include "write/whole_file.hpp"

#include <csignal>
#include <iterator>

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/wait.h>

#include "pxcmp/drafts.hpp"
#include "pxcmp/error.hpp"
#include "support/scratch_folder.hpp"
#include "write/drafts.hpp"
#include "write/input_guard.hpp"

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

TEST_CASE("a signal handler can remove the drafts that have names") {
  test::scratch_folder const folder;
  pid_t const child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    for (auto const* name : {"draft", "forgotten"}) {
      static_cast<void>(write::make_draft(
          folder.file(name), [](char const* path) { return creat(path, S_IRUSR) >= 0; }));
    }
    write::forget_draft(folder.file("forgotten"));
    remove_drafts();
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  CHECK_FALSE(fs::exists(folder.file("draft")));
  CHECK(fs::exists(folder.file("forgotten")));
}

TEST_CASE("an input is recognised under any name, in a folder and on standard input") {
  test::scratch_folder const folder;
  auto const input = folder.write("a", "pixels");
  auto const other = folder.write("b.png", "pixels");
  fs::create_hard_link(input, folder.file("hard"));
  fs::create_directory(folder.file("frames"));
  fs::create_symlink(input, folder.file("frames/1.png"));
  CHECK(write::would_replace(folder.file("hard"), input));
  CHECK(write::would_replace(input, folder.file("frames")));
  CHECK(write::would_replace(folder.file("frames/../new"), folder.file("new")));
  CHECK_FALSE(write::would_replace(other, input));
  CHECK_FALSE(write::would_replace(folder.write("frames/t.csv", "step"), folder.file("frames")));
  CHECK_FALSE(write::would_replace("/dev/null", "/dev/null"));

  file_descriptor const kept{dup(STDIN_FILENO)};
  dup2(file_descriptor{open(input.c_str(), O_RDONLY)}.get(), STDIN_FILENO);
  CHECK(write::would_replace(input, "-"));
  CHECK(write::would_replace(input, "/dev/stdin"));
  CHECK_FALSE(write::would_replace(other, "-"));
  dup2(kept.get(), STDIN_FILENO);
}
