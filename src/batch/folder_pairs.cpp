#include "batch/folder_pairs.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "batch/image_files.hpp"
#include "batch/picture_folder.hpp"
#include "io/input_file.hpp"
#include "os/deadline.hpp"
#include "os/executor.hpp"
#include "os/file_descriptor.hpp"

namespace pxcmp::batch {
namespace {

using kind = folder_entry::kind;

bool hold_equal_bytes(io::input_file a, io::input_file b) {
  constexpr std::uint64_t piece_bytes = 128 << 10;
  if (a.size() != b.size()) return false;
  byte_buffer ours;
  byte_buffer theirs;
  for (std::uint64_t done = 0; done < a.size(); done += piece_bytes) {
    auto const count = std::min(piece_bytes, a.size() - done);
    a.read_exactly(done, ours.reset(count));
    b.read_exactly(done, theirs.reset(count));
    if (std::memcmp(ours.data(), theirs.data(), count) != 0) return false;
  }
  return true;
}

}  // namespace

folder_pairs::folder_pairs(std::string a, std::string b, path_filter const& filter,
                           batch_options const& options)
    : roots_{std::move(a), std::move(b)}, entries_{walk_folders(roots_, filter)} {
  picture_folder const pictures{options.showing};

  is_image_.resize(entries_.size());
  std::vector<std::size_t> doubtful;
  for (std::size_t i = 0; i < entries_.size(); i = match_at(i).end) {
    auto const path = entries_[i].path;
    auto const is_output = [&](auto const& root) { return pictures.holds(joined(root, path)); };
    if (std::any_of(roots_.begin(), roots_.end(), is_output)) continue;
    is_image_[i] = is_named_as_image(path) ? 1 : 0;
    if (is_image_[i] == 0) doubtful.push_back(i);
  }
  executor{options.settings.threads}.for_each(std::ssize(doubtful), [&](std::int64_t i) {
    throw_if_requested(options.settings.interrupt);
    is_image_[doubtful[i]] = holds_image(match_at(doubtful[i]), options.reading) ? 1 : 0;
  });
  for (auto const i : doubtful) {
    if (is_image_[i] != 0) continue;
    skipped_.push_back(i);
    if (options.settings.log) options.settings.log("skipped " + std::string{entries_[i].path});
  }
}

std::optional<job> folder_pairs::take() {
  while (next_ < entries_.size()) {
    auto const files = match_at(next_);
    bool const is_image = is_image_[std::exchange(next_, files.end)] != 0;
    if (!is_image || is_under_unreadable(files.path)) continue;
    for (auto const& entry : files.sides) {
      if (entry && entry->type == kind::unreadable) unreadable_.push_back(joined(files.path, ""));
    }
    return job_for(files);
  }
  return std::nullopt;
}

std::vector<skipped_change> folder_pairs::skipped_changes(
    shard share, comparator_settings const& settings) const {
  std::vector<verdict> found(skipped_.size(), verdict::same);
  executor{settings.threads}.for_each(std::ssize(found), [&](std::int64_t i) {
    throw_if_requested(settings.interrupt);
    if (share.holds(i)) found[i] = compare_bytes(match_at(skipped_[i]));
  });
  std::vector<skipped_change> changes;
  for (std::size_t i = 0; i < found.size(); ++i) {
    auto const path = entries_[skipped_[i]].path;
    if (found[i] == verdict::same || is_under_unreadable(path)) continue;
    changes.push_back({joined(roots_[0], path), joined(roots_[1], path), found[i]});
  }
  return changes;
}

verdict folder_pairs::compare_bytes(match const& files) const {
  auto const& [a, b] = files.sides;
  if (!a || !b) return a ? verdict::only_a : verdict::only_b;
  if (a->type != b->type) return verdict::different;
  if (a->type != kind::file) return verdict::same;
  try {
    return hold_equal_bytes(io::input_file{joined(roots_[0], files.path)},
                            io::input_file{joined(roots_[1], files.path)})
               ? verdict::same
               : verdict::different;
  } catch (file_error const&) {
    return verdict::error;
  }
}

bool folder_pairs::is_under_unreadable(std::string_view path) const {
  return std::ranges::any_of(unreadable_,
                             [&](auto const& folder) { return path.starts_with(folder); });
}

folder_pairs::match folder_pairs::match_at(std::size_t index) const {
  match files{entries_[index].path, {}, index};
  for (; files.end < entries_.size() && entries_[files.end].path == files.path; ++files.end) {
    files.sides[entries_[files.end].side] = entries_[files.end];
  }
  return files;
}

bool folder_pairs::holds_image(match const& files, pair_read_options const& reading) const {
  return std::any_of(files.sides.begin(), files.sides.end(), [&](auto const& entry) {
    if (!entry || entry->type == kind::other) return false;
    return entry->type == kind::unreadable ||
           may_be_image(joined(roots_[entry->side], entry->path),
                        entry->side == 0 ? reading.a : reading.b);
  });
}

job folder_pairs::job_for(match const& files) const {
  job pair{.a = joined(roots_[0], files.path),
           .b = joined(roots_[1], files.path),
           .relative_path = std::string{files.path},
           .progress = static_cast<double>(files.end) / static_cast<double>(entries_.size())};
  if (!files.sides[0]) pair.status = verdict::only_b;
  if (!files.sides[1]) pair.status = verdict::only_a;
  for (auto const& entry : files.sides) {
    if (!entry || entry->type == kind::file) continue;
    auto const cause = entry->failure != 0 ? system_cause(entry->failure) : "not a regular file";
    pair.status = verdict::error;
    pair.error = file_error{entry->side == 0 ? pair.a : pair.b, cause}.what();
    break;
  }
  return pair;
}

}  // namespace pxcmp::batch
