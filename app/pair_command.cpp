#include <fmt/core.h>

#include "commands.hpp"
#include "console.hpp"
#include "pair_json.hpp"
#include "pair_text.hpp"
#include "shared_options.hpp"

namespace pxcmp::app {

exit_status run_pair(arguments const& words, std::string const& other_commands) {
  command_line line{
      {"[OPTIONS] A B", "COMMAND [OPTIONS] ..."},
      "Says whether two images differ, and where first. - is standard input.",
      other_commands + "\nExit status: 0 same or within tolerance, 1 different, 2 trouble."};
  bool show_version = false;
  line.flag("--version", show_version, "Print the version and exit");
  shared_options options{line};
  options.add_pair_options(line);
  auto const files = line.parse(words);
  if (show_version) {
    print_line(fmt::format("pxcmp {}", version()));
    return exit_status::success;
  }
  if (files.size() > 2) throw usage_error{"extra operand '" + files[2] + "'; pxcmp compares two"};
  if (files.size() < 2) throw usage_error{"two files are needed; see --help"};

  auto const result = pair_result::of(files[0], files[1], [&] {
    auto const settings = options.settings();
    auto compared = comparator{settings}.compare_files(
        files[0], files[1], options.comparing_pairs(), options.reading());
    if (settings.log) settings.log("compared");
    return compared;
  });
  if (result.status == pair_status::error) print_error(result.error);
  if (options.json() && !options.quiet()) {
    print_line(json_line_of(result));
  } else if (result.compared && !options.quiet()) {
    print_line(text_of(result));
  }
  return exit_status_of(result.status);
}

}  // namespace pxcmp::app
