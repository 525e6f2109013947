#include <algorithm>
#include <iterator>
#include <list>
#include <map>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "batch/refuse_utf_16.hpp"
#include "io/input_file.hpp"
#include "os/executor.hpp"
#include "pxcmp/report.hpp"
#include "report/result_line.hpp"

namespace pxcmp {
namespace {

using report::pair_line;
/// Results pass from one list to the next without being copied.
using pair_lines = std::list<pair_line>;

/// The shards of one batch that have come so far.
struct batch_parts {
  batch_summary first;
  /// The file of the first shard that states its options, which `first` then holds.
  std::string options_file;
  /// The file that held each shard.
  std::map<std::int64_t, std::string> files;
  pair_lines pairs;
  std::vector<skipped_change> skipped_changes;

  [[nodiscard]] bool belongs(batch_summary const& other) const {
    // Shards may run in different folders, but whole runs that do are different batches.
    return other.list == first.list && other.share.count == first.share.count &&
           (first.share.count > 1 || (other.cwd == first.cwd && !first.list.empty()));
  }

  /// Returns what is wrong with the options of a further shard, if anything.
  std::string match_options(std::string const& file, batch_summary const& shard) {
    if (!shard.options) return "";
    if (options_file.empty()) {
      first.options = shard.options;
      options_file = file;
    }
    if (shard.options == first.options) return "";
    auto const quoted = [](std::string const& options) {
      return options.empty() ? "no options" : "'" + options + "'";
    };
    return fmt::format("shard {} of {} was compared with {}, but {} with {}", shard.share.index,
                       shard.share.count, quoted(*shard.options), options_file,
                       quoted(*first.options));
  }
};

bool by_position(pair_line const& a, pair_line const& b) { return a.position < b.position; }

/// Whether these are exactly the results that the summary stands for.
bool agree(pair_lines const& sorted, batch_summary const& summary) {
  status_counts counts;
  for (auto const& each : sorted) {
    if (*each.position / summary.share.count != counts.total()) return false;
    counts.add(each.pair.result.status);
  }
  return counts == summary.counts;
}

/// "2", or "2, 5, 6 and 3 more".
std::string missing_shards(batch_parts const& batch) {
  constexpr std::int64_t most_named = 8;
  auto const missing = batch.first.share.count - std::ssize(batch.files);
  std::string text;
  for (std::int64_t index = 1, named = 0; named < std::min(missing, most_named); ++index) {
    if (!batch.files.contains(index)) text += fmt::format("{}{}", named++ > 0 ? ", " : "", index);
  }
  if (missing > most_named) text += fmt::format(" and {} more", missing - most_named);
  return fmt::format("{} {} of {} {} missing", missing > 1 ? "shards" : "shard", text,
                     batch.first.share.count, missing > 1 ? "are" : "is");
}

struct numbered_line {
  std::string_view text;
  std::int64_t number = 0;
  /// False for a last line with no line end.
  bool is_ended = false;
};

/// All but the blank ones.
std::vector<numbered_line> lines_of(std::string_view text) {
  std::vector<numbered_line> lines;
  for (std::int64_t number = 1; !text.empty(); ++number) {
    auto const end = text.find('\n');
    auto line = text.substr(0, end);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    if (!line.empty()) lines.push_back({line, number, end != std::string_view::npos});
  }
  return lines;
}

void refuse_newer_format(std::string const& name, report::result_line const& parsed) {
  if (auto const* const newer = std::get_if<report::newer_format>(&parsed)) {
    throw file_error{name, fmt::format("holds results in format {}, and this release reads up "
                                       "to format {}; use a newer pxcmp",
                                       newer->format, batch_summary::format)};
  }
}

class result_merger {
 public:
  explicit result_merger(int threads) : pool_{threads > 0 ? threads : available_cores()} {}

  void add_file(std::string const& name) {
    merged_.files.push_back(name);
    try {
      io::input_file file{name};
      auto const bytes = file.read_all();
      std::string_view const text{reinterpret_cast<char const*>(bytes.data()), bytes.size()};
      batch::refuse_utf_16(name, text);
      add_lines(name, lines_of(text));
    } catch (file_error const& failure) {
      merged_.problems.emplace_back(failure.what());
    }
    // What a killed job did find is still worth showing.
    lone_pairs_.splice(lone_pairs_.end(), unclaimed_);
  }

  stored_results finish() && {
    // A shard whose file was refused needs no second message.
    if (merged_.problems.empty()) look_for_missing_shards();
    auto count = lone_pairs_.size();
    for (auto const& batch : batches_) count += batch.pairs.size();
    merged_.pairs.reserve(count);
    for (auto& batch : batches_) {
      batch.pairs.sort(by_position);
      take_pairs(batch.pairs);
      merged_.summary.skipped += batch.first.skipped;
      std::ranges::stable_sort(batch.skipped_changes, {}, &skipped_change::a);
      std::ranges::move(batch.skipped_changes, std::back_inserter(merged_.summary.skipped_changes));
    }
    if (batches_.size() == 1 && lone_pairs_.empty()) {
      merged_.summary.list = batches_[0].first.list;
      merged_.summary.options = batches_[0].first.options;
    }
    take_pairs(lone_pairs_);
    return std::move(merged_);
  }

 private:
  void add_lines(std::string const& name, std::span<numbered_line const> lines) {
    constexpr std::size_t lines_at_once = 2048;
    std::string fault = lines.empty() ? "is empty; the job that wrote it did not finish" : "";
    // Reading goes on after a fault, since a summary further down may name a newer format.
    while (!lines.empty()) {
      std::vector<report::result_line> parsed(std::min(lines.size(), lines_at_once));
      pool_.for_each(std::ssize(parsed),
                     [&](auto i) { parsed[i] = report::parse_line(lines[i].text); });
      for (std::size_t i = 0; i < parsed.size(); ++i) {
        refuse_newer_format(name, parsed[i]);
        if (fault.empty()) fault = add_line(name, lines[i], parsed[i]);
      }
      lines = lines.subspan(parsed.size());
    }
    if (fault.empty() && !unclaimed_.empty()) fault = "is cut short: it has no summary line";
    if (!fault.empty()) throw file_error{name, fault};
  }

  /// Returns what is wrong with the line, if anything.
  std::string add_line(std::string const& name, numbered_line const& line,
                       report::result_line& parsed) {
    if (auto* const pair = std::get_if<pair_line>(&parsed)) {
      (pair->position ? unclaimed_ : lone_pairs_).push_back(std::move(*pair));
    } else if (auto* const loop = std::get_if<stored_loop>(&parsed)) {
      if (loop->name.empty()) loop->name = name;
      merged_.loops.push_back(std::move(*loop));
    } else if (auto const* const summary = std::get_if<batch_summary>(&parsed)) {
      return add_shard(name, line.number, *summary);
    } else {
      return line.is_ended || line.number == 1
                 ? fmt::format("line {} is not a whole result of pxcmp --json", line.number)
                 : fmt::format("is cut short in line {}", line.number);
    }
    return "";
  }

  std::string add_shard(std::string const& name, std::int64_t number,
                        batch_summary const& summary) {
    pair_lines pairs;
    for (auto next = unclaimed_.begin(); next != unclaimed_.end();) {
      auto const each = next++;
      if (summary.share.holds(*each->position)) pairs.splice(pairs.end(), unclaimed_, each);
    }
    pairs.sort(by_position);
    if (!agree(pairs, summary)) {
      return fmt::format(
          "results are missing or altered: the {} before line {} are not the {} that "
          "its summary counts",
          pairs.size(), number, summary.counts.total());
    }

    auto batch = std::find_if(batches_.begin(), batches_.end(),
                              [&](auto const& each) { return each.belongs(summary); });
    if (batch == batches_.end()) batch = batches_.insert(batch, {summary});
    auto const [earlier, is_new] = batch->files.emplace(summary.share.index, name);
    if (!is_new) {
      return fmt::format("shard {} of {} was given before, in {}", summary.share.index,
                         summary.share.count, earlier->second);
    }
    for (auto& each : pairs) each.pair.cwd = summary.cwd;
    batch->pairs.splice(batch->pairs.end(), pairs);
    std::ranges::copy(summary.skipped_changes, std::back_inserter(batch->skipped_changes));
    return batch->match_options(name, summary);
  }

  void look_for_missing_shards() {
    auto const is_partial = [](batch_parts const& batch) {
      return std::ssize(batch.files) < batch.first.share.count;
    };
    auto const partial = std::find_if(batches_.begin(), batches_.end(), is_partial);
    if (partial == batches_.end()) return;
    auto cause = missing_shards(*partial);
    if (auto const other = std::find_if(partial + 1, batches_.end(), is_partial);
        other != batches_.end()) {
      cause += "; " + other->files.begin()->second + " is of another list or number of shards";
    }
    merged_.problems.emplace_back(file_error{partial->files.begin()->second, cause}.what());
  }

  void take_pairs(pair_lines& pairs) {
    auto& summary = merged_.summary;
    for (; !pairs.empty(); pairs.pop_front()) {
      auto& each = pairs.front();
      if (merged_.pairs.empty()) summary.cwd = each.pair.cwd;
      if (summary.cwd != each.pair.cwd) summary.cwd.clear();
      summary.counts.add(each.pair.result.status);
      merged_.pairs.push_back(std::move(each.pair));
    }
  }

  executor pool_;
  stored_results merged_;
  std::vector<batch_parts> batches_;
  pair_lines lone_pairs_;
  /// Results of a batch, in the file being read, whose summary has yet to come.
  pair_lines unclaimed_;
};

}  // namespace

stored_results read_results(std::vector<std::string> const& files, int threads) {
  result_merger merger{threads};
  for (auto const& file : files) merger.add_file(file);
  return std::move(merger).finish();
}

}  // namespace pxcmp
