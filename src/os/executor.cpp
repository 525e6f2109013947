#include "os/executor.hpp"

#include <algorithm>
#include <exception>
#include <thread>
#include <utility>

#include <pthread.h>
#include <sched.h>

#include "os/cpu_quota.hpp"

namespace pxcmp {

int available_cores() {
  static auto const quota = cpu_quota();
  cpu_set_t allowed;
  int const cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  return std::min(cores, quota.value_or(cores));
}

void stay_awake(std::unique_lock<std::mutex>& lock, std::chrono::microseconds limit,
                std::function<bool()> const& is_ready) {
  using clock = std::chrono::steady_clock;
  if (limit.count() == 0 || is_ready()) return;
  lock.unlock();
  for (auto const end = clock::now() + limit; !is_ready() && clock::now() < end;) {
    std::this_thread::yield();
  }
  lock.lock();
}

/// Begins on another core than its maker's. Linux, above all in a virtual machine, may leave a new
/// thread queued behind its maker for milliseconds while a core is idle, which is as long as a
/// screenshot takes to decode.
class executor::thread {
 public:
  explicit thread(executor& owner) : owner_{owner} {
    sched_getaffinity(0, sizeof allowed_, &allowed_);
    auto elsewhere = allowed_;
    CPU_CLR(sched_getcpu(), &elsewhere);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (CPU_COUNT(&elsewhere) > 0) {
      pthread_attr_setaffinity_np(&attributes, sizeof elsewhere, &elsewhere);
    }
    int const failure = pthread_create(&handle_, &attributes, run, this);
    pthread_attr_destroy(&attributes);
    if (failure != 0) throw std::bad_alloc{};
  }
  thread(thread const&) = delete;
  thread& operator=(thread const&) = delete;
  ~thread() { pthread_join(handle_, nullptr); }

 private:
  static void* run(void* self) {
    auto& own = *static_cast<thread*>(self);
    // From here on it may move freely, as may any threads that it starts.
    sched_setaffinity(0, sizeof own.allowed_, &own.allowed_);
    own.owner_.serve();
    return nullptr;
  }

  executor& owner_;
  cpu_set_t allowed_{};
  pthread_t handle_{};
};

executor::executor(int threads, std::chrono::microseconds linger)
    : threads_{threads}, linger_{linger} {}

executor::~executor() {
  {
    std::scoped_lock const lock{mutex_};
    closing_ = true;
  }
  task_offered_.notify_all();
  started_.clear();
}

void executor::for_each(std::int64_t count, std::function<void(std::int64_t)> const& body) {
  auto const helpers = static_cast<int>(std::min<std::int64_t>(threads_, count) - 1);
  if (helpers < 1) {
    for (std::int64_t i = 0; i < count; ++i) body(i);
    return;
  }
  std::atomic<std::int64_t> next = 0;
  std::exception_ptr failure;
  auto const take_turns = [&] {
    try {
      for (auto i = next++; i < count; i = next++) body(i);
    } catch (...) {
      next = count;
      std::scoped_lock const lock{mutex_};
      if (!failure) failure = std::current_exception();
    }
  };
  {
    task const help{*this, std::cref(take_turns), helpers};
    take_turns();
  }
  if (failure) std::rethrow_exception(failure);
}

executor::task::task(executor& owner, std::function<void()> work, int copies)
    : owner_{owner}, work_{std::move(work)} {
  std::unique_lock lock{owner_.mutex_};
  owner_.offers_.insert(owner_.offers_.end(), copies, this);
  owner_.has_offers_ = true;
  auto const missing =
      std::clamp(static_cast<int>(owner_.offers_.size()) - owner_.idle_, 0, copies);
  owner_.idle_ += missing;
  lock.unlock();
  copies == 1 ? owner_.task_offered_.notify_one() : owner_.task_offered_.notify_all();
  for (int i = 0; i < missing; ++i) found_thread_ &= owner_.start_thread();
}

executor::task::~task() {
  std::unique_lock lock{owner_.mutex_};
  std::erase(owner_.offers_, this);
  owner_.has_offers_ = !owner_.offers_.empty();
  auto const has_ended = [this] { return running_ == 0; };
  stay_awake(lock, owner_.linger_, has_ended);
  owner_.task_ended_.wait(lock, has_ended);
}

/// The thread is counted as idle already.
bool executor::start_thread() noexcept {
  std::list<thread> fresh;
  try {
    fresh.emplace_back(*this);
  } catch (std::bad_alloc const&) {
    std::scoped_lock const lock{mutex_};
    --idle_;
    return false;
  }
  std::scoped_lock const lock{mutex_};
  started_.splice(started_.end(), fresh);
  return true;
}

void executor::serve() {
  std::unique_lock lock{mutex_};
  while (!closing_) {
    stay_awake(lock, linger_, [this] { return has_offers_.load(); });
    if (offers_.empty()) {
      // If it is woken too late for one task, it stays awake for the next.
      if (!closing_) task_offered_.wait(lock);
      continue;
    }
    auto& taken = *offers_.front();
    offers_.erase(offers_.begin());
    has_offers_ = !offers_.empty();
    ++taken.running_;
    --idle_;
    lock.unlock();
    taken.work_();
    lock.lock();
    ++idle_;
    if (--taken.running_ == 0) task_ended_.notify_all();
  }
}

}  // namespace pxcmp
