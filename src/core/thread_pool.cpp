#include "core/thread_pool.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include <sched.h>

#include "core/cpu_quota.hpp"

namespace pxcmp {
namespace {

template <class Ready>
void stay_awake(std::chrono::microseconds limit, Ready ready) {
  using clock = std::chrono::steady_clock;
  for (auto const end = clock::now() + limit; !ready() && clock::now() < end;)
    std::this_thread::yield();
}

int allowed_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

int available_cores() {
  static auto const quota = cpu_quota();
  int const cores = allowed_cores();
  return std::min(cores, quota.value_or(cores));
}

thread_pool::~thread_pool() {
  {
    std::scoped_lock const lock{mutex_};
    closing_ = true;
  }
  loop_started_.notify_all();
  workers_.clear();
}

void thread_pool::for_each(std::int64_t count, std::function<void(std::int64_t)> const& task) {
  auto const helpers = std::min<std::int64_t>(threads_, count) - 1;
  if (helpers < 1) {
    for (std::int64_t i = 0; i < count; ++i) task(i);
    return;
  }
  while (std::ssize(workers_) < helpers) workers_.emplace_back([this] { serve(); });

  std::unique_lock lock{mutex_};
  task_ = &task;
  count_ = count;
  next_ = 0;
  lock.unlock();
  loop_started_.notify_all();
  take_tasks();

  // A worker that wakes after this finds no task left, so a slow wake-up delays nobody.
  auto const all_left = [this] { return busy_workers_ == 0; };
  stay_awake(linger_, all_left);
  lock.lock();
  worker_left_.wait(lock, all_left);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void thread_pool::serve() {
  while (true) {
    stay_awake(linger_, [this] { return next_ < count_; });
    std::unique_lock lock{mutex_};
    if (!closing_ && next_ >= count_) {
      // Woken too late for this loop, it lingers for the next.
      loop_started_.wait(lock);
      continue;
    }
    if (closing_) return;
    ++busy_workers_;
    lock.unlock();
    take_tasks();
    lock.lock();
    if (--busy_workers_ == 0) worker_left_.notify_one();
  }
}

void thread_pool::take_tasks() {
  try {
    for (auto i = next_++; i < count_; i = next_++) (*task_)(i);
  } catch (...) {
    std::scoped_lock const lock{mutex_};
    next_ = count_.load();
    if (!failure_) failure_ = std::current_exception();
  }
}

}  // namespace pxcmp
