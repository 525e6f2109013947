#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <vector>

namespace pxcmp {

/// The cores that this process may run on, or fewer if its container's quota says so.
[[nodiscard]] int available_cores();

/// Spins, with `lock` released, until `is_ready` or for `limit`. That pays where work comes back
/// sooner than a sleeping thread wakes.
void stay_awake(std::unique_lock<std::mutex>& lock, std::chrono::microseconds limit,
                std::function<bool()> const& is_ready);

/// Owns threads, and lends them to tasks. Any thread may use it, those in its own tasks included.
///
/// A task gets an idle thread, or else a new one, so tasks that block or nest never hold up others.
/// It is for the callers to ask for no more than `threads()` at once.
class executor {
 public:
  /// `threads` includes the caller's own. None starts until a task needs it. One that has nothing
  /// to do stays awake for `linger`.
  explicit executor(int threads, std::chrono::microseconds linger = {});
  ~executor();

  [[nodiscard]] int threads() const { return threads_; }

  /// Calls `body(0)` to `body(count - 1)`, starting them in that order, and waits for them.
  /// After a call throws, no more are started and the exception is thrown here.
  void for_each(std::int64_t count, std::function<void(std::int64_t)> const& body);

  /// Work for other threads. It may never run, as the system may have no thread to spare.
  class task {
   public:
    /// Offers `work`, which must not throw, to `copies` threads. `owner` must outlive the task.
    task(executor& owner, std::function<void()> work, int copies = 1);
    task(task const&) = delete;
    task& operator=(task const&) = delete;
    /// Withdraws the copies that have not started, and waits for the others.
    ~task();

    [[nodiscard]] bool found_thread() const { return found_thread_; }

   private:
    friend executor;

    executor& owner_;
    std::function<void()> work_;
    std::atomic<int> running_ = 0;
    bool found_thread_ = true;
  };

 private:
  class thread;

  bool start_thread() noexcept;
  void serve();

  int threads_;
  std::chrono::microseconds linger_;
  std::mutex mutex_;
  std::condition_variable task_offered_;
  std::condition_variable task_ended_;
  /// Each task once for each copy that has not started, oldest first.
  std::vector<task*> offers_;
  /// Says whether there are any to threads that spin without the lock.
  std::atomic<bool> has_offers_ = false;
  int idle_ = 0;
  bool closing_ = false;
  std::list<thread> started_;
};

}  // namespace pxcmp
