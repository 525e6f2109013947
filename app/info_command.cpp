#include <fmt/core.h>

#include "commands.hpp"
#include "print/console.hpp"
#include "print/json_line.hpp"
#include "pxcmp/device.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::app {
namespace {

void print_json(capabilities const& found) {
  json fields;
  fields["version"] = version();
  fields["cores"] = found.cores;
  fields["instruction_sets"] = found.instruction_sets;
  fields["gpus"] = found.gpus;
  fields["no_gpu_cause"] = found.gpus.empty() ? json(found.no_gpu_cause) : json();
  fields["formats"] = found.formats;
  print_line(line_of(fields));
}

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
  (as_json ? print_json : print_text)(find_capabilities());
  return exit_status::success;
}

}  // namespace pxcmp::app
