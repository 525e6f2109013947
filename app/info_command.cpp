#include <fmt/core.h>

#include "commands.hpp"
#include "print/console.hpp"
#include "pxcmp/device.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::app {
namespace {

void print_text(capabilities const& found) {
  print_line(fmt::format("pxcmp {}", version()));
  print_line(fmt::format("cpu: {} cores, {}", found.cores, found.instruction_sets.back()));
  for (std::size_t i = 0; i < found.gpus.size(); ++i) {
    print_line(fmt::format("cuda:{}: {}", i, found.gpus[i]));
  }
  if (found.gpus.empty()) print_line("cuda: " + found.no_gpu_cause);
  print_line("formats:");
  for (auto const& format : found.formats) print_line("  " + format);
}

}  // namespace

exit_status run_info(arguments const& words) {
  command_line line{{"info [--json]"},
                    "Lists this build's devices, vector instructions and formats."};
  bool as_json = false;
  line.flag("--json", as_json, "Print one line of JSON");
  if (auto const operands = line.parse(words); !operands.empty()) {
    throw usage_error{"extra operand '" + operands.front() + "'; info takes none"};
  }
  auto const found = find_capabilities();
  as_json ? print_line(json_line_of(found)) : print_text(found);
  return exit_status::success;
}

}  // namespace pxcmp::app
