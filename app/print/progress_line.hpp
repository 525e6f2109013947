#pragma once

#include <chrono>
#include <string>

namespace pxcmp::app {

/// One line on standard error that is redrawn in place. It shows only on a terminal, and not where
/// NO_COLOR is set or TERM is "dumb". Used by one thread at a time.
class progress_line {
 public:
  /// `wanted` is false for --quiet and the like.
  explicit progress_line(bool wanted = true);
  progress_line(progress_line const&) = delete;
  progress_line& operator=(progress_line const&) = delete;
  ~progress_line() { clear(); }

  /// Whether it will ever show, so that a caller can spare itself the measuring.
  [[nodiscard]] bool enabled() const { return enabled_; }

  /// Shows `text()`, a few times a second at most. Quick jobs end before the first.
  template <class Text>
  void update(Text const& text) {
    if (enabled_ && clock::now() >= next_update_) show(text());
  }

  /// Call before printing anything else to the terminal.
  void clear();

 private:
  using clock = std::chrono::steady_clock;

  void show(std::string const& text);

  bool enabled_;
  bool showing_ = false;
  clock::time_point next_update_;
};

}  // namespace pxcmp::app
