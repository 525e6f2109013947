#pragma once

#include <string>
#include <vector>

namespace pxcmp::batch {

/// Patterns as people write them for git and rsync: `./a`, `/a`, `a/`, `**/a` and `a/**/b`.
class pattern_set {
 public:
  explicit pattern_set(std::vector<std::string> const& patterns);

  [[nodiscard]] bool empty() const { return for_names_.empty() && for_paths_.empty(); }

  /// `name` is the last part of `path`.
  [[nodiscard]] bool matches(std::string const& path, char const* name) const;

  /// The most parts of a path that one pattern spells out; 0 if all are for names alone.
  [[nodiscard]] int depth() const;

 private:
  void add(std::string pattern);
  void add_for_paths(std::string pattern, std::size_t from);

  std::vector<std::string> for_names_;
  /// Each starts with a slash.
  std::vector<std::string> for_paths_;
};

}  // namespace pxcmp::batch
