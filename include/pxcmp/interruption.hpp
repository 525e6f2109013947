#pragma once

#include <atomic>

#include "pxcmp/error.hpp"

namespace pxcmp {

/// A comparison or a batch was ended by its `interruption`, and has no result.
class interrupted : public error {
 public:
  interrupted() : error{"interrupted"} {}
};

/// A way to end a long call from another thread or from a signal handler.
class interruption {
 public:
  /// @throws error if the process has no file descriptor to spare.
  interruption();
  interruption(interruption const&) = delete;
  interruption& operator=(interruption const&) = delete;
  ~interruption();

  /// Safe in a signal handler. It cannot be taken back.
  void request() noexcept;

  [[nodiscard]] bool requested() const noexcept { return requested_; }

  /// For `poll`: readable from the request on.
  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }

 private:
  std::atomic<bool> requested_ = false;
  int descriptor_;
};

}  // namespace pxcmp
