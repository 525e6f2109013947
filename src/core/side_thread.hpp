#pragma once

#include <functional>

#include <pthread.h>
#include <sched.h>

namespace pxcmp {

/// A thread that begins on another core than its maker's, and is joined when destroyed.
///
/// Linux, above all in a virtual machine, may leave a new thread queued behind its maker for
/// milliseconds while a core is idle. That is as long as a screenshot takes to decode.
class side_thread {
 public:
  /// Runs nothing if the system has no thread to spare. `work` must not throw.
  explicit side_thread(std::function<void()> work);
  side_thread(side_thread const&) = delete;
  side_thread& operator=(side_thread const&) = delete;
  ~side_thread();

  [[nodiscard]] bool started() const { return started_; }

 private:
  static void* run(void* self);

  std::function<void()> work_;
  cpu_set_t allowed_{};
  pthread_t handle_{};
  bool started_ = false;
};

}  // namespace pxcmp
