// What a program that links the library can rely on.

#include <array>
#include <atomic>

#include <doctest/doctest.h>
#include <pthread.h>

#include "os/child_process.hpp"
#include "pxcmp/batch.hpp"
#include "pxcmp/streams.hpp"
#include "support/scratch_folder.hpp"

namespace pxcmp::test {
namespace {

/// Twenty frames, each unlike the one before.
std::string write_frames(scratch_folder const& folder) {
  for (char shade = 'a'; shade < 'a' + 20; ++shade) {
    static_cast<void>(
        folder.write(shade + std::string{".pgm"}, std::string{"P5 1 1 255\n"} + shade));
  }
  return folder.path();
}

TEST_CASE("a command and its guard start with no fork of the host") {
  static std::atomic<int> forks = 0;
  pthread_atfork([] { ++forks; }, nullptr, nullptr);
  process_family family;
  child_process command{{"true"}, family};
  CHECK(command.wait(deadline{60}));
  CHECK(forks == 0);
}

TEST_CASE("a batch calls the caller's before_frame") {
  scratch_folder const folder;
  auto const frames = write_frames(folder);
  std::atomic<int> calls = 0;
  batch_options options;
  options.reading = read_options{.before_frame = [&](std::int64_t) { ++calls; }};
  CHECK(compare_folders(frames, frames, {}, options, [](auto const&) {}).counts.total() == 20);
  CHECK(calls >= 40);
}

TEST_CASE("an interrupted batch throws, and gives no more answers") {
  scratch_folder const folder;
  auto const frames = write_frames(folder);
  interruption stop;
  int answers = 0;
  auto const handle = [&](batch_answer const&) {
    if (++answers == 3) stop.request();
  };
  batch_options const options{.settings = {.threads = 3, .interrupt = &stop}};
  CHECK_THROWS_AS(compare_folders(frames, frames, {}, options, handle), interrupted);
  CHECK(answers == 3);
}

TEST_CASE("an interruption ends a batch that waits for its list") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  file_descriptor const reading{ends[0]};
  file_descriptor const writing{ends[1]};
  std::string const line = "data/before.png\tdata/after.png\n";
  REQUIRE(::write(writing.get(), line.data(), line.size()) == std::ssize(line));
  interruption stop;
  batch_options const options{.settings = {.threads = 2, .interrupt = &stop}};
  CHECK_THROWS_AS(compare_list("/dev/fd/" + std::to_string(reading.get()), list_format::lines,
                               options, [&](auto const&) { stop.request(); }),
                  interrupted);
}

TEST_CASE("the same interruption ends a search and a loop with what they have found") {
  scratch_folder const folder;
  auto const frames = write_frames(folder);
  interruption stop;
  changes_options searching{.settings = {.interrupt = &stop}};
  searching.settings.progress = [&](frame_count const& count) {
    if (count.done == 5) stop.request();
  };
  std::int64_t last_frame = 0;
  CHECK(find_changes(
      frames, [&](auto const& range) { last_frame = range.last_frame; }, searching));
  CHECK(last_frame == 4);

  interruption stop_loop;
  std::atomic<int> frames_read = 0;
  converge_options looping;
  looping.settings = {.threads = 1, .interrupt = &stop_loop};
  looping.reading.before_frame = [&](std::int64_t) {
    if (++frames_read == 5) stop_loop.request();
  };
  CHECK(converge_stream(frames, looping).status == outcome::limit);
  CHECK(frames_read < 20);
}

}  // namespace
}  // namespace pxcmp::test
