#pragma once

#include <chrono>
#include <initializer_list>
#include <optional>

#include "pxcmp/interruption.hpp"

namespace pxcmp {

/// `interrupt` may be null.
inline void throw_if_requested(interruption const* interrupt) {
  if (interrupt != nullptr && interrupt->requested()) throw interrupted{};
}

/// The options of a search or a loop name an interruption themselves, or in their settings.
template <class Options>
[[nodiscard]] interruption const* interruption_of(Options const& options) {
  return options.interrupt != nullptr ? options.interrupt : options.settings.interrupt;
}

/// When work must stop: after a time, or on an interruption. Its clock starts when it is made.
class deadline {
 public:
  /// Either may be absent. `interrupt` must outlive the deadline.
  explicit deadline(std::optional<double> seconds = {}, interruption const* interrupt = nullptr)
      : seconds_{seconds}, interrupt_{interrupt} {}

  /// In seconds.
  [[nodiscard]] double elapsed() const;
  [[nodiscard]] bool passed() const;

  /// Waits until one of `descriptors` is readable, and returns it. Returns nothing once the
  /// deadline has passed, or after `patience` seconds.
  [[nodiscard]] std::optional<int> wait_for(std::initializer_list<int> descriptors,
                                            std::optional<double> patience = {}) const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<double> seconds_;
  interruption const* interrupt_;
};

}  // namespace pxcmp
