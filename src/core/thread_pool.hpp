#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <mutex>

#include "core/side_thread.hpp"

namespace pxcmp {

/// The cores that this process may run on, or fewer if its container's quota says so.
[[nodiscard]] int available_cores();

/// Runs loops on several threads, which start when first needed. One loop at a time.
class thread_pool {
 public:
  /// `threads` includes the caller's own. A thread with nothing to do stays awake for `linger`,
  /// which pays where loops follow each other faster than a sleeping thread wakes.
  explicit thread_pool(int threads, std::chrono::microseconds linger = {})
      : threads_{threads}, linger_{linger} {}
  ~thread_pool();

  [[nodiscard]] int threads() const { return threads_; }

  /// Calls `task(0)` to `task(count - 1)`, starting them in that order, and waits for them.
  /// After a task throws, no more are started and the exception is thrown here.
  void for_each(std::int64_t count, std::function<void(std::int64_t)> const& task);

 private:
  void serve();
  void take_tasks();

  int threads_;
  std::chrono::microseconds linger_;
  std::list<side_thread> workers_;
  std::mutex mutex_;
  std::condition_variable loop_started_;
  std::condition_variable worker_left_;
  std::function<void(std::int64_t)> const* task_ = nullptr;
  std::atomic<std::int64_t> count_ = 0;
  std::atomic<std::int64_t> next_ = 0;
  std::atomic<int> busy_workers_ = 0;
  bool closing_ = false;
  std::exception_ptr failure_;
};

}  // namespace pxcmp
