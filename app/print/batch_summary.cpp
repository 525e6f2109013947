#include "print/batch_summary.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "print/console.hpp"
#include "print/json_line.hpp"
#include "print/pair_text.hpp"

namespace pxcmp::app {
namespace {

std::string count_text(pair_status status, std::int64_t count) {
  if (status == pair_status::error) return counted(count, "error");
  constexpr std::string_view words[] = {"same", "within tolerance", "different",
                                        "only in the first", "only in the second"};
  return fmt::format("{} {}", count, words[static_cast<int>(status)]);
}

}  // namespace

std::string text_of(batch_summary const& summary) {
  auto text = counted(summary.counts.total(), "pair");
  if (auto const [index, count] = summary.share; count > 1) {
    text += fmt::format(" in shard {}/{}", index, count);
  }
  char const* separator = ": ";
  for (auto const status : pair_statuses) {
    if (summary.counts[status] == 0) continue;
    text += separator + count_text(status, summary.counts[status]);
    separator = ", ";
  }
  if (summary.skipped > 0) text += fmt::format("; {} skipped (not images)", summary.skipped);
  return text;
}

std::string text_of(skipped_change const& change) {
  auto const line = [](std::string const& names, std::string_view cause) {
    return printable(fmt::format("{}: skipped (not an image), {}", names, cause));
  };
  if (change.status == pair_status::only_a) return line(change.a, "only in the first folder");
  if (change.status == pair_status::only_b) return line(change.b, "only in the second folder");
  return line(change.a + ' ' + change.b,
              change.status == pair_status::error ? "and cannot be read" : "and its bytes differ");
}

std::string json_line_of(batch_summary const& summary) {
  json line;
  auto& fields = line["summary"];
  fields["format"] = batch_summary::format;
  fields["shard"] = json::array({summary.share.index, summary.share.count});
  fields["pairs"] = summary.counts.total();
  fields["cwd"] = summary.cwd;
  for (auto const status : pair_statuses) {
    fields[std::string{name_of(status)}] = summary.counts[status];
  }
  fields["skipped"] = summary.skipped;
  auto& changes = fields["skipped_changes"] = json::array();
  for (auto const& each : summary.skipped_changes) {
    changes.push_back({{"a", each.a}, {"b", each.b}, {"status", name_of(each.status)}});
  }
  fields["list"] = summary.list;
  fields["options"] = json_of(summary.options);
  return line_of(line);
}

exit_status exit_status_of(status_counts const& counts) {
  auto worst = exit_status::success;
  for (auto const status : pair_statuses) {
    if (counts[status] > 0) worst = std::max(worst, exit_status_of(status));
  }
  return worst;
}

}  // namespace pxcmp::app
