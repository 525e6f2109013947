// Milliseconds per step of a command loop, against only starting the command and decoding what it
// wrote. The command is `cp`, so that nothing hides pxcmp's own share.
//
//   command_loop_bench [WIDTH HEIGHT]...

#include <filesystem>
#include <iostream>
#include <random>

#include <fmt/core.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/wait.h>

#include "bench/loops/workload.hpp"
#include "bench/resident/stopwatch.hpp"
#include "converge/state_file.hpp"
#include "os/deadline.hpp"
#include "os/executor.hpp"
#include "support/scratch_folder.hpp"
#include "write/image_writer.hpp"

using namespace pxcmp;
using namespace pxcmp::bench;

namespace {

constexpr int steps = 24;

/// A gradient with noise, so that every state differs from the last everywhere.
void save_states(test::scratch_folder const& folder, std::string const& extension, extent size) {
  std::mt19937 random{1};
  std::vector<std::uint8_t> samples(3 * size.pixels());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = i % (3 * size.width) / 64 + random() % 8;
  }
  for (int step = 0; step <= steps; ++step) {
    for (auto& sample : samples) ++sample;
    write::whole_file file{folder.file(fmt::format("{}.{}", step, extension))};
    if (extension == "png") {
      write::save_image(file, frame_of({samples.data(), size, rgb8}));
    } else {
      file.write(fmt::format("P6 {} {} 255\n", size.width, size.height));
      file.write(std::as_bytes(std::span{samples}));
      file.commit();
    }
  }
}

/// Copies the state that has the name of `out`.
std::vector<std::string> command(test::scratch_folder const& states, std::string const& out) {
  return {"sh", "-c", R"(exec cp "$0/${1##*/}" "$1")", states.path(), out};
}

loop_time bare_loop(test::scratch_folder const& states, std::string const& extension) {
  deadline const clock;
  test::scratch_folder const folder;
  for (int step = 1; step <= steps; ++step) {
    auto const out = folder.file(fmt::format("{}.{}", step, extension));
    auto words = command(states, out);
    std::vector<char*> pointers(words.size() + 1);
    std::transform(words.begin(), words.end(), pointers.begin(),
                   [](auto& word) { return word.data(); });
    pid_t child = 0;
    require(posix_spawnp(&child, pointers[0], nullptr, nullptr, pointers.data(), environ) == 0);
    waitpid(child, nullptr, 0);
    state_file const decoded{std::make_shared<io::input_file>(out), {}, available_cores()};
    std::filesystem::remove(out);
  }
  return {1e6 * clock.elapsed() / steps, steps};
}

/// Less a short loop, which takes off the start and the end.
loop_time whole_loop(test::scratch_folder const& states, std::string const& extension) {
  constexpr int few = 4;
  auto const seconds_for = [&](int count) {
    deadline const clock;
    auto const result = converge_command(states.file("0." + extension), command(states, "{out}"),
                                         {.max_steps = count});
    require(result.steps == count);
    return clock.elapsed();
  };
  return {1e6 * (seconds_for(steps) - seconds_for(few)) / (steps - few), steps};
}

}  // namespace

int main(int count, char** words) try {
  // As the program does for a command loop. It speeds up both sides.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  print_heading({"RGB states", "Size", "Command and decoding", "pxcmp converge", "Added"});
  for (auto const size : sizes_in(count, words)) {
    for (std::string const extension : {"png", "ppm"}) {
      test::scratch_folder const states;
      save_states(states, extension, size);
      auto const bare =
          median_of_three([&] { return bare_loop(states, extension); }).microseconds_per_step;
      auto const whole =
          median_of_three([&] { return whole_loop(states, extension); }).microseconds_per_step;
      print_row({extension, size_text(size), fmt::format("{:.2f}", bare / 1000),
                 fmt::format("{:.2f}", whole / 1000),
                 fmt::format("{:+.0f}%", 100 * (whole / bare - 1))});
    }
  }
} catch (std::exception const& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
