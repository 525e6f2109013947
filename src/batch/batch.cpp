#include "pxcmp/batch.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "batch/folder_pairs.hpp"
#include "batch/list_pairs.hpp"
#include "batch/picture_folder.hpp"
#include "batch/scheduler.hpp"
#include "os/executor.hpp"
#include "pxcmp/option_table.hpp"

namespace pxcmp {
namespace {

/// The options, checked before any work starts, with the number of threads settled.
batch_options settled(batch_options options) {
  options.comparing.validate();
  auto const [index, count] = options.share;
  if (index < 1 || index > count) {
    throw usage_error{fmt::format("there is no shard {} of {}; they count from 1", index, count)};
  }
  if (options.settings.threads < 0) throw usage_error{"the number of threads cannot be negative"};
  if (options.settings.threads == 0) options.settings.threads = available_cores();
  return options;
}

batch_summary run(batch::pair_source& source, std::string_view name, batch_options const& options,
                  answer_handler const& handle) {
  batch::picture_folder{options.showing}.create();
  auto outcome = batch::answer_all(source, options, handle);
  if (outcome.pairs == 0) throw file_error{name, "no images to compare"};
  std::error_code was_removed;
  outcome.summary.cwd = std::filesystem::current_path(was_removed);
  outcome.summary.options = verdict_options(options.comparing, options.reading);
  return outcome.summary;
}

}  // namespace

batch_summary compare_list(std::string const& list, list_format format,
                           batch_options const& options, answer_handler const& handle) {
  auto const checked = settled(options);
  batch::list_pairs pairs{list, format, checked.settings.interrupt};
  return run(pairs, pairs.name(), checked, handle);
}

batch_summary compare_folders(std::string const& a, std::string const& b, path_filter const& filter,
                              batch_options const& options, answer_handler const& handle) {
  auto const checked = settled(options);
  batch::folder_pairs pairs{a, b, filter, checked};
  auto summary = run(pairs, a + ", " + b, checked, handle);
  summary.skipped = pairs.skipped();
  if (checked.comparing.goal != compare_goal::verdict) {
    summary.skipped_changes = pairs.skipped_changes(checked.share, checked.settings);
  }
  return summary;
}

}  // namespace pxcmp
