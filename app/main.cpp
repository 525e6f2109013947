#include <algorithm>
#include <array>
#include <exception>
#include <new>
#include <string_view>

#include <fmt/core.h>
#include <malloc.h>

#include "commands.hpp"
#include "print/console.hpp"

namespace pxcmp::app {
namespace {

struct command {
  std::string_view name;
  std::string_view summary;
  exit_status (*run)(arguments const&);
};

constexpr std::array commands{
    command{"batch", "Compare many pairs, from a list or as a co-process", run_batch},
    command{"changes", "List the ranges of frames in which a stream changed", run_changes},
    command{"converge", "Say when a loop or a stream stopped changing", run_converge},
    command{"report", "Merge JSON results into a summary, JUnit XML or HTML", run_report},
    command{"info", "List the devices, vector instructions and formats", run_info},
};

std::string describe_commands() {
  std::string text = "Commands, each with its own --help:\n";
  for (auto const& each : commands) text += fmt::format("  {:<26}{}\n", each.name, each.summary);
  return text;
}

/// A command's name counts only as the first operand, so `pxcmp a.png info` compares two files.
bool is_first_operand(arguments const& words, std::size_t position) {
  return position == 0 || find_first_operand(words) == position;
}

/// Keeps strip buffers on a heap that grows in large steps and seldom shrinks. System calls for
/// each buffer cost a tenth of the time of a small pair.
void tune_allocator() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TOP_PAD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

exit_status run(arguments words) {
  for (auto const& each : commands) {
    auto const name = std::find(words.begin(), words.end(), each.name);
    if (name != words.end() && is_first_operand(words, name - words.begin())) {
      words.erase(name);
      return each.run(words);
    }
  }
  return run_pair(words, describe_commands());
}

}  // namespace
}  // namespace pxcmp::app

int main(int count, char** words) {
  using namespace pxcmp::app;
  tune_allocator();
  try {
    return static_cast<int>(run({words + std::min(count, 1), words + count}));
  } catch (command_line::help_shown const&) {
    return static_cast<int>(exit_status::success);
  } catch (std::bad_alloc const&) {
    print_error("out of memory");
  } catch (std::exception const& failure) {
    print_error(failure.what());
  }
  return static_cast<int>(exit_status::trouble);
}
