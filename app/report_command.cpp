#include <algorithm>
#include <csignal>
#include <filesystem>

#include <fmt/core.h>

#include "commands.hpp"
#include "options/option_values.hpp"
#include "print/batch_summary.hpp"
#include "print/console.hpp"
#include "print/converge_result.hpp"
#include "print/json_line.hpp"
#include "print/pair_text.hpp"
#include "pxcmp/report.hpp"
#include "signals.hpp"

namespace pxcmp::app {
namespace {

std::string pair_text(stored_pair const& pair) { return text_of(pair.result); }

std::string skipped_text(skipped_change const& change) { return text_of(change); }

std::string loop_text(stored_loop const& loop) {
  if (loop.result.error) return printable(loop.name + ": error: " + *loop.result.error);
  return text_of(loop.result, {loop.name, "step"});
}

void print_text(stored_results const& results) {
  for (auto const& pair : results.pairs) {
    if (is_noteworthy(pair.result)) print_line(pair_text(pair));
  }
  for (auto const& loop : results.loops) print_line(loop_text(loop));
  for (auto const& change : results.summary.skipped_changes) print_line(skipped_text(change));
  if (results.pairs.empty()) return;
  print_line(text_of(results.summary) + (results.problems.empty() ? "" : "; incomplete"));
}

/// The stored line of a pair, with its place in the merged batch.
std::string line_at(std::int64_t position, std::string const& line) {
  // The shards of a single batch have the right places, and parsing is most of the time.
  if (line.starts_with('{') && line.ends_with(fmt::format(",\"n\":{}}}", position))) return line;
  auto fields = json::parse(line);
  fields["n"] = position;
  return line_of(fields);
}

/// As one batch. Incomplete results get no summary, so that they cannot pass further on.
void print_json(stored_results const& results) {
  for (auto const& loop : results.loops) print_line(line_of(json::parse(loop.line)));
  std::int64_t position = 0;
  for (auto const& pair : results.pairs) {
    print_line(line_at(position++, pair.line));
  }
  if (results.problems.empty()) {
    print_line(json_line_of(results.summary));
  } else {
    print_line(line_of({{"incomplete", results.problems}}));
  }
}

exit_status exit_status_of(stored_results const& results) {
  if (!results.problems.empty()) return exit_status::trouble;
  auto worst = app::exit_status_of(results.summary.counts);
  for (auto const& loop : results.loops) {
    worst = std::max(worst, app::exit_status_of(loop.result.status));
  }
  return worst;
}

}  // namespace

exit_status run_report(arguments const& words) {
  command_line line{
      {"report [OPTIONS] RESULTS..."},
      "Merges the output of --json, and lists what is not the same. - is standard input.",
      "Exit status: as for the results themselves, or 2 if a file is cut short or a shard "
      "missing."};
  std::optional<std::string> html;
  std::optional<std::string> junit;
  int threads = 0;
  bool as_json = false;
  bool quiet = false;
  line.single_option("--html", "DIR", "Write a static site that shows the differences",
                     [&](auto const& text) { html = text; });
  line.single_option("--junit", "FILE", "Write JUnit XML for a CI service",
                     [&](auto const& text) { junit = text; });
  line.option("-j,--threads", "N", "Use this many threads (default: one for each core)",
              [&](auto const& text) { threads = static_cast<int>(parse_whole(text, 1, 1024)); });
  line.flag("--json", as_json, "Print the results as those of one batch");
  line.flag("-q,--quiet", quiet, "Print no result; the exit status tells");
  auto const files = line.parse(words);
  if (files.empty()) throw usage_error{"a file of results is needed; see --help"};

  auto const results = read_results(files, threads);
  for (auto const& problem : results.problems) print_error(problem);
  result_wording const wording{pair_text, loop_text, skipped_text};
  // The XML may go into the site's folder. A failure is reported with the site.
  if (std::error_code ignored; html) std::filesystem::create_directories(*html, ignored);
  if (junit) write_junit(results, wording, *junit);
  if (html) write_html(results, wording, *html, threads, &catch_ending_signals());
  // Files come first, as `| head` ends the process here.
  std::signal(SIGPIPE, SIG_DFL);
  if (!quiet) (as_json ? print_json : print_text)(results);
  obey_caught_signal();
  return exit_status_of(results);
}

}  // namespace pxcmp::app
