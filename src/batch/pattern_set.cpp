#include "batch/pattern_set.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include <fnmatch.h>

namespace pxcmp::batch {
namespace {

bool any_matches(std::vector<std::string> const& patterns, char const* text) {
  return std::any_of(patterns.begin(), patterns.end(), [text](auto const& pattern) {
    return fnmatch(pattern.c_str(), text, 0) == 0;
  });
}

}  // namespace

pattern_set::pattern_set(std::vector<std::string> const& patterns) {
  for (auto const& pattern : patterns) add(pattern);
}

bool pattern_set::matches(std::string const& path, char const* name) const {
  return any_matches(for_names_, name) ||
         (!for_paths_.empty() && any_matches(for_paths_, ('/' + path).c_str()));
}

int pattern_set::depth() const {
  std::ptrdiff_t most = 0;
  for (auto const& pattern : for_paths_) {
    most = std::max(most, std::count(pattern.begin(), pattern.end(), '/'));
  }
  return static_cast<int>(most);
}

void pattern_set::add(std::string pattern) {
  while (pattern.ends_with('/')) pattern.pop_back();
  if (pattern.find('/') == std::string::npos) {
    for_names_.push_back(std::move(pattern));
    return;
  }
  if (pattern.starts_with("./")) pattern.erase(0, 1);
  add_for_paths(pattern.starts_with('/') ? pattern : '/' + pattern, 0);
}

/// `/**/` may also stand for no folder at all.
void pattern_set::add_for_paths(std::string pattern, std::size_t from) {
  constexpr std::string_view any_folders = "/**/";
  auto const place = pattern.find(any_folders, from);
  if (place == std::string::npos) {
    for_paths_.push_back(std::move(pattern));
    return;
  }
  add_for_paths(pattern, place + 1);
  add_for_paths(pattern.erase(place, any_folders.size() - 1), place);
}

}  // namespace pxcmp::batch
