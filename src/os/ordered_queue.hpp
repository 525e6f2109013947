#pragma once

#include <algorithm>
#include <deque>
#include <exception>
#include <optional>
#include <utility>

#include "os/executor.hpp"

namespace pxcmp {

/// How an `ordered_queue` shares out its jobs.
struct queue_shape {
  /// The most threads that it borrows from the executor.
  int helpers = 0;
  /// The most jobs of one line that run at once.
  int width = 1;
  /// Each line keeps an order of its own. They share the helpers.
  int lines = 1;
  /// While `pop` waits for a job on another thread, it runs later ones.
  bool caller_helps = true;
  /// How long a thread stays awake when it has nothing to do.
  std::chrono::microseconds linger{};
};

/// Runs jobs on several threads, and gives back their results and failures in the order of the
/// jobs. One thread owns it and takes the results; any may push, a job included.
///
/// The owner runs whatever no helper has started, so all is done even if no thread can be had. To
/// bound memory, push only while `size` is small.
template <class Result>
class ordered_queue {
 public:
  /// `threads` must outlive the queue.
  ordered_queue(executor& threads, queue_shape shape)
      : threads_{threads}, shape_{shape}, lines_(shape.lines) {}

  /// Drops the jobs that have not started, and waits for the others.
  ~ordered_queue() {
    {
      std::scoped_lock const lock{mutex_};
      close();
    }
    helpers_.clear();
  }

  void push(std::function<Result()> job, int line = 0) {
    std::scoped_lock const lock{mutex_};
    lines_[line].entries.push_back({std::move(job)});
    if (can_start(lines_[line])) call_helper();
  }

  /// For a job that the calling thread is about to run, sooner than another could be woken.
  void push_for_self(std::function<Result()> job) {
    std::scoped_lock const lock{mutex_};
    lines_.front().entries.push_back({std::move(job)});
  }

  void resize(int helpers, int width) {
    std::scoped_lock const lock{mutex_};
    shape_.helpers = helpers;
    shape_.width = width;
    call_helpers();
  }

  /// The jobs that were pushed and not popped.
  [[nodiscard]] std::size_t size() const {
    std::scoped_lock const lock{mutex_};
    return lines_.front().entries.size();
  }

  /// Whether `pop` would return at once.
  [[nodiscard]] bool has_result() const {
    std::scoped_lock const lock{mutex_};
    return lines_.front().has_result();
  }

  /// Waits for the oldest job, which must exist, and returns or throws what it did.
  Result pop(int line = 0) {
    std::unique_lock lock{mutex_};
    auto& wanted = lines_[line];
    while (!wanted.has_result()) {
      auto* const due = line_with_work(wanted);
      if (due != nullptr && (shape_.caller_helps || (due == &wanted && wanted.started == 0))) {
        run_next(*due, lock);
      } else {
        wait(job_ended_, lock, [this, seen = jobs_ended_.load()] { return jobs_ended_ != seen; });
      }
    }
    call_helpers();
    return wanted.take();
  }

  /// In place of `pop`, for one line: works as a helper until no job is left. Each result goes to
  /// `sink` once those before it have, on whichever thread is there, but on one at a time.
  ///
  /// The first failure of a job or of `sink` is thrown here. Before that, `unblock` is called to
  /// end any job that waits for input.
  void drain(std::function<void(Result)> sink, std::function<void()> unblock) {
    std::unique_lock lock{mutex_};
    sink_ = std::move(sink);
    unblock_ = std::move(unblock);
    send_results(lock);
    help(lock);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  using lock_type = std::unique_lock<std::mutex>;

  struct entry {
    std::function<Result()> job;
    std::optional<Result> result;
    std::exception_ptr failure;
    bool is_done = false;
  };

  struct job_line {
    /// Oldest first. Changes at the ends of a deque leave the entries that are running in place.
    std::deque<entry> entries;
    std::size_t started = 0;
    int running = 0;

    [[nodiscard]] bool has_result() const { return started > 0 && entries.front().is_done; }

    Result take() {
      auto oldest = std::move(entries.front());
      entries.pop_front();
      --started;
      if (oldest.failure) std::rethrow_exception(oldest.failure);
      return std::move(*oldest.result);
    }
  };

  [[nodiscard]] bool can_start(job_line const& line) const {
    return line.started < line.entries.size() && line.running < shape_.width;
  }

  /// Changing lines moves a line's data to another core's cache, so it is the second choice.
  job_line* line_with_work(job_line& preferred) {
    if (can_start(preferred)) return &preferred;
    auto const other = std::ranges::find_if(lines_, [this](auto& line) { return can_start(line); });
    return other == lines_.end() ? nullptr : &*other;
  }

  void run_next(job_line& line, lock_type& lock) {
    auto& next = line.entries[line.started++];
    ++line.running;
    lock.unlock();
    try {
      next.result.emplace(std::exchange(next.job, {})());
    } catch (...) {
      next.failure = std::current_exception();
    }
    lock.lock();
    next.is_done = true;
    --line.running;
    ++jobs_ended_;
    job_ended_.notify_one();
    if (sink_) send_results(lock);
  }

  void send_results(lock_type& lock) {
    if (std::exchange(is_sending_, true)) return;
    auto& line = lines_.front();
    try {
      while (line.has_result()) {
        auto result = line.take();
        lock.unlock();
        sink_(std::move(result));
        lock.lock();
      }
      is_sending_ = false;
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      failure_ = std::current_exception();
      unblock_();
    }
    if (failure_ || line.entries.empty()) close();
  }

  void help(lock_type& lock) {
    // The owner asks for the first line first, so a helper begins at the other end.
    for (auto* latest = &lines_.back(); !is_closed_;) {
      if (auto* const due = line_with_work(*latest)) {
        run_next(*(latest = due), lock);
        continue;
      }
      ++idle_;
      wait(called_, lock, [this] { return calls_ > 0 || is_closed_; });
      --idle_;
      --calls_;
    }
  }

  void call_helper() {
    if (is_closed_) return;
    if (calls_ < idle_) {
      ++calls_;
      called_.notify_one();
    } else if (std::ssize(helpers_) < shape_.helpers) {
      helpers_.emplace_back(threads_, [this] {
        std::unique_lock lock{mutex_};
        help(lock);
      });
    }
  }

  void call_helpers() {
    int startable = 0;
    for (auto const& line : lines_) {
      auto const waiting = static_cast<int>(line.entries.size() - line.started);
      startable += std::min(waiting, shape_.width - line.running);
    }
    for (int i = calls_; i < startable; ++i) call_helper();
  }

  void wait(std::condition_variable& signal, lock_type& lock, std::function<bool()> const& is_due) {
    stay_awake(lock, shape_.linger, is_due);
    signal.wait(lock, is_due);
  }

  void close() {
    is_closed_ = true;
    called_.notify_all();
  }

  executor& threads_;
  queue_shape shape_;
  mutable std::mutex mutex_;
  std::vector<job_line> lines_;
  /// The atomics are written under the lock, and read without it by threads that stay awake.
  std::atomic<std::uint64_t> jobs_ended_ = 0;
  std::condition_variable job_ended_;
  /// The helpers that wait, and how many of them have been called and are yet to wake.
  int idle_ = 0;
  std::atomic<int> calls_ = 0;
  std::condition_variable called_;
  std::atomic<bool> is_closed_ = false;
  std::function<void(Result)> sink_;
  std::function<void()> unblock_;
  /// It stays set after a failure, so that nothing more is sent.
  bool is_sending_ = false;
  std::exception_ptr failure_;
  std::list<executor::task> helpers_;
};

}  // namespace pxcmp
