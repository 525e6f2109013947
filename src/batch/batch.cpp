#include "pxcmp/batch.hpp"

#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "batch/digest.hpp"
#include "batch/folder_pairs.hpp"
#include "batch/list_pairs.hpp"
#include "batch/picture_folder.hpp"
#include "batch/scheduler.hpp"
#include "core/thread_pool.hpp"
#include "pxcmp/pixel_mask.hpp"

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

std::string text_of(amount const& value) {
  return fmt::format("{}{}", value.value, value.is_percent ? "%" : "");
}

std::string digest_of(pixel_mask const& mask) {
  auto const words = mask.words();
  return batch::digest{}
      .add(std::to_string(mask.size().width))
      .add({reinterpret_cast<char const*>(words.data()), words.size_bytes()})
      .text();
}

/// For `batch_summary::options`. Their order and the defaults make no difference to it.
std::string verdict_options(compare_options const& comparing, read_options const& reading) {
  std::set<std::string> words;
  if (comparing.tolerance.value > 0) words.insert("--tolerance " + text_of(comparing.tolerance));
  if (comparing.allow.value > 0) words.insert("--allow " + text_of(comparing.allow));
  for (auto const& area : comparing.ignore) {
    words.insert(fmt::format("--ignore {}x{}+{}+{}", area.width, area.height, area.x, area.y));
  }
  if (comparing.mask) words.insert("--mask " + digest_of(*comparing.mask));
  if (comparing.ignore_alpha) words.insert("--ignore-alpha");
  if (comparing.ignore_tags) words.insert("--ignore-tags");
  if (comparing.block > 1) words.insert(fmt::format("--block {}", comparing.block));
  if (comparing.perceptual) words.insert(fmt::format("--perceptual {}", *comparing.perceptual));
  if (comparing.forgive_anti_aliasing) words.insert("--aa");
  if (reading.reader == reader_choice::opencv) words.insert("--reader opencv");
  if (reading.stream) words.insert(fmt::format("--stream {}", *reading.stream));
  std::string text;
  for (auto const& each : words) text += (text.empty() ? "" : " ") + each;
  return text;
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
  batch::list_pairs pairs{list, format};
  return run(pairs, pairs.name(), checked, handle);
}

batch_summary compare_folders(std::string const& a, std::string const& b, path_filter const& filter,
                              batch_options const& options, answer_handler const& handle) {
  auto const checked = settled(options);
  batch::folder_pairs pairs{a, b, filter, checked};
  auto summary = run(pairs, a + ", " + b, checked, handle);
  summary.skipped = pairs.skipped();
  if (checked.comparing.goal != compare_goal::verdict) {
    summary.skipped_changes = pairs.skipped_changes(checked.share, checked.settings.threads);
  }
  return summary;
}

}  // namespace pxcmp
