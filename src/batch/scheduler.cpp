#include "batch/scheduler.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <list>
#include <mutex>
#include <utility>

#include <malloc.h>
#include <sys/stat.h>

#include "batch/worker.hpp"
#include "core/digest.hpp"
#include "core/side_thread.hpp"

namespace pxcmp::batch {
namespace {

/// Answers pile up behind a slow pair or a slow reader of the output, but no further than this.
/// A thousand are enough to keep a few threads busy; the heap grows by several times as much.
std::size_t max_unsent_bytes(int threads) { return std::size_t{96 << 10} * std::max(threads, 8); }

/// Waiting answers push the decoders' buffers about the heap, which leaves ever more of its pages
/// touched. Giving those back this often keeps a long run as small as a short one.
constexpr int answers_per_trim = 1024;

/// The source is read this many pairs at a time, or as many as there are threads.
constexpr int pairs_per_read = 64;

/// About what a pair takes from being read to being sent. An error repeats a name.
std::size_t bytes_of(std::string const& a, std::string const& b) {
  return sizeof(batch_answer) + 2 * (a.size() + b.size());
}

/// What a result holds beyond that.
std::size_t bytes_of_regions(pair_result const& result) {
  bool const has_any = result.compared && result.compared->regions;
  return has_any ? result.compared->regions->capacity() * sizeof(region) : 0;
}

/// Comparing two such files takes about as long as waking another thread.
bool is_tiny(std::string const& file) {
  constexpr off_t tiny_bytes = 8 << 10;
  struct stat status {};
  return stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         status.st_size <= tiny_bytes;
}

/// All threads are alike: each reads, compares or sends, whichever is due. So a lone pair goes from
/// the input to the output on one thread, with no hand-over to wait for.
class scheduler {
 public:
  scheduler(pair_source& source, batch_options const& options, answer_handler const& handle)
      : source_{source},
        options_{options},
        handle_{handle},
        threads_{options.settings.threads},
        memory_{options.memory_bytes} {}

  schedule_outcome run() {
    worker own{options_, memory_};
    own.comparator_with(1);  // A missing GPU is one error, not one for each pair.
    serve(own);
    helpers_.clear();
    if (failure_) std::rethrow_exception(failure_);
    return {{.share = options_.share, .counts = counts_, .list = names_.text()}, pairs_read_};
  }

 private:
  using lock_type = std::unique_lock<std::mutex>;

  void serve(worker& self) {
    try {
      lock_type lock{mutex_};
      while (!source_ended_ || !queued_.empty()) {
        if (!queued_.empty()) {
          answer_next(self, lock);
        } else if (!reading_ && unsent_bytes_ < max_unsent_bytes(threads_)) {
          read_more(lock);
        } else {
          ++idle_;
          work_due_.wait(lock);
          --idle_;
        }
      }
    } catch (...) {
      abandon(std::current_exception());
    }
    work_due_.notify_all();
  }

  void read_more(lock_type& lock) {
    reading_ = true;
    lock.unlock();
    std::deque<job> pairs;
    std::exception_ptr failure;
    bool ended = true;
    try {
      ended = !take_from_source(pairs);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    reading_ = false;
    if (source_ended_) return;
    failure_ = failure;
    source_ended_ = ended;
    source_drained_ = std::ssize(pairs) < read_size();
    for (auto const& pair : pairs) unsent_bytes_ += bytes_of(pair.a, pair.b);
    queued_.swap(pairs);
  }

  /// Waits for one pair, and adds those that are there with it. Returns false at the end.
  bool take_from_source(std::deque<job>& pairs) {
    while (std::ssize(pairs) < read_size()) {
      auto pair = source_.take();
      if (!pair && !pairs.empty()) break;
      if (!pair && !source_.wait()) return false;
      if (!pair) continue;
      names_.add(pair->a).add(pair->b);
      pair->position = pairs_read_++;
      if (options_.share.holds(pair->position)) pairs.push_back(std::move(*pair));
    }
    return true;
  }

  [[nodiscard]] int read_size() const { return std::max(pairs_per_read, threads_); }

  /// About how many of this shard's pairs are known to follow.
  [[nodiscard]] std::int64_t pairs_after(job const& pair) const {
    auto const share_read = pair.progress.value_or(0);
    auto const in_input =
        share_read > 0 ? static_cast<double>(pair.position + 1) * (1 / share_read - 1) : 0;
    return std::max(std::ssize(queued_),
                    static_cast<std::int64_t>(in_input) / options_.share.count);
  }

  void answer_next(worker& self, lock_type& lock) {
    auto pair = std::move(queued_.front());
    queued_.pop_front();
    pair.pairs_ahead = pairs_after(pair) / threads_;
    // Adding to and taking from the ends of a deque leaves its other elements in place.
    auto& slot = unsent_.emplace_back();
    auto const in_flight = ++running_ + static_cast<int>(queued_.size());
    int const threads = source_drained_ ? std::max(1, threads_ / in_flight) : 1;
    // Someone must watch the input meanwhile, unless this thread will be back at once.
    if (!queued_.empty() || !source_drained_ || !is_tiny(pair.a) || !is_tiny(pair.b)) call_help();

    lock.unlock();
    auto result = self.answer(pair, threads);
    lock.lock();
    --running_;
    unsent_bytes_ += bytes_of_regions(result);
    slot = {std::move(result), pair.position, pair.progress};
    send_finished(lock);
  }

  void call_help() {
    if (idle_ > 0) {
      work_due_.notify_one();
    } else if (std::ssize(helpers_) + 1 < threads_ && (!queued_.empty() || !source_ended_)) {
      helpers_.emplace_back([this] {
        worker self{options_, memory_};
        serve(self);
      });
    }
  }

  void send_finished(lock_type& lock) {
    // If the handler throws, this stays set, so that it is not called again.
    if (std::exchange(sending_, true)) return;
    while (!unsent_.empty() && unsent_.front()) {
      auto const answer = std::move(*unsent_.front());
      unsent_.pop_front();
      unsent_bytes_ -= bytes_of(answer.result.a, answer.result.b) + bytes_of_regions(answer.result);
      counts_.add(answer.result.status);
      bool const tidies = counts_.total() % answers_per_trim == 0;
      lock.unlock();
      handle_(answer);
      if (tidies) malloc_trim(0);
      lock.lock();
    }
    sending_ = false;
  }

  void abandon(std::exception_ptr failure) {
    std::scoped_lock const lock{mutex_};
    failure_ = std::move(failure);
    source_ended_ = true;
    queued_.clear();
    source_.cancel();
  }

  pair_source& source_;
  batch_options const& options_;
  answer_handler const& handle_;
  int threads_;
  memory_budget memory_;

  /// These two belong to the thread that is reading.
  digest names_;
  std::int64_t pairs_read_ = 0;

  std::mutex mutex_;
  std::condition_variable work_due_;
  std::deque<job> queued_;
  /// A place for each pair that has been started, in order, until it is sent.
  std::deque<std::optional<batch_answer>> unsent_;
  std::size_t unsent_bytes_ = 0;
  status_counts counts_;
  int running_ = 0;
  int idle_ = 0;
  bool reading_ = false;
  bool sending_ = false;
  /// The last read took all that had arrived, so cores that are idle now may stay so.
  bool source_drained_ = false;
  bool source_ended_ = false;
  std::exception_ptr failure_;
  /// None is added once the source has ended and the queue is empty.
  std::list<side_thread> helpers_;
};

}  // namespace

schedule_outcome answer_all(pair_source& source, batch_options const& options,
                            answer_handler const& handle) {
  return scheduler{source, options, handle}.run();
}

}  // namespace pxcmp::batch
