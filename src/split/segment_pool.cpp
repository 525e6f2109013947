#include "split/segment_pool.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "split/segment_worker.hpp"

namespace pxcmp {
namespace {

using device_kind = device_choice::kind;

/// Roughly what a core and an NVDEC engine decode in a second.
constexpr double pixels_per_core_second = 200e6;
constexpr double pixels_per_engine_second = 1200e6;

/// Starting and ending the driver and its sessions takes over half of this.
constexpr double seconds_worth_a_gpu = 1.5;

/// No new segment is begun while the frames that a job keeps take more device memory than this.
constexpr std::int64_t kept_bytes_limit = std::int64_t{4} << 30;

/// Each decoding thread holds several frames of each video, so large frames get fewer threads.
int decoding_threads(scan_engine const& engine, split_job const& job) {
  constexpr std::size_t always_allowed = 16;
  constexpr std::size_t bytes_for_one_frame_each = 128 << 20;
  std::size_t bytes = 1;
  for (auto const* video : job.videos) {
    auto const& header = video->header();
    bytes += packed_bytes(header.layout, header.size.width, 0, header.size.height);
  }
  return std::min(engine.threads(),
                  static_cast<int>(std::max(always_allowed, bytes_for_one_frame_each / bytes)));
}

/// The time that all of the CPU would take for so many frames of each video.
double cpu_seconds(scan_engine const& engine, split_job const& job, std::int64_t frames) {
  double pixels = 0;
  for (auto const* video : job.videos) pixels += static_cast<double>(video->header().size.pixels());
  return static_cast<double>(frames) * pixels /
         (pixels_per_core_second * decoding_threads(engine, job));
}

bool is_long(scan_engine const& engine, split_job const& job) {
  return cpu_seconds(engine, job, job.expected_frames.value_or(0)) > seconds_worth_a_gpu;
}

bool may_use_gpu(scan_engine const& engine, split_job const& job) {
  return engine.device().type != device_kind::cpu && !job.needs_host_frames &&
         std::all_of(job.videos.begin(), job.videos.end(),
                     [](auto const* video) { return video->suits_gpu(); });
}

/// For a job that keeps frames, and so cannot share its work with the CPU.
bool gpu_alone_wins(scan_engine const& engine, split_job const& job) {
  // One decoder gains little from more cores than this.
  constexpr int useful_cores = 8;
  if (!may_use_gpu(engine, job)) return false;
  if (engine.device().type == device_kind::cuda) return true;
  if (job.may_stop_early || !is_long(engine, job)) return false;
  try {
    return job.videos.front()->gpu_engines(engine.device().index) * pixels_per_engine_second >
           std::min(engine.threads(), useful_cores) * pixels_per_core_second;
  } catch (device_error const& failure) {
    throw io::cannot_split{failure.what()};
  }
}

/// Throws the exception being handled when its turn comes.
segment_result deferred_failure() {
  return [thrown = std::current_exception()]() -> bool { std::rethrow_exception(thrown); };
}

class segment_pool {
 public:
  segment_pool(scan_engine const& engine, split_job const& job)
      : engine_{engine},
        job_{job},
        planner_{job.videos},
        first_{planner_.next().value()},
        gpu_may_join_{may_use_gpu(engine, job)} {
    auto const length = first_.is_equal ? usual_gop_frames : first_.end;
    expected_segments_ = (job.expected_frames.value_or(1 << 30) - 1) / length + 1;
  }

  segment_pool(segment_pool const&) = delete;
  segment_pool& operator=(segment_pool const&) = delete;

  ~segment_pool() {
    std::scoped_lock const lock{mutex_};
    abandoned_ = true;
    changed_.notify_all();
  }

  void run() {
    std::unique_lock lock{mutex_};
    bool const gpu_leads =
        gpu_may_join_ && (job_.keeps_frames || engine_.device().type == device_kind::cuda);
    if (gpu_leads) start_gpu_workers();
    if (!gpu_leads || (!job_.keeps_frames && is_long(engine_, job_))) start_cpu_workers();
    while (!is_planned_ || !line_.empty()) {
      if (failed_start_) std::rethrow_exception(failed_start_);
      if (gpu_pays()) start_gpu_workers();
      if (line_.empty() || !line_.front().result) {
        changed_.wait(lock);
        continue;
      }
      auto& oldest = line_.front();
      lock.unlock();
      if (!std::exchange(oldest.result, {})()) return;
      lock.lock();
      done_frames_ = oldest.end;
      line_.pop_front();
      changed_.notify_all();
    }
  }

 private:
  static constexpr std::int64_t usual_gop_frames = 250;

  /// A segment that was handed out. Its result is empty until it is done.
  struct place_in_line {
    std::int64_t end = 0;
    segment_result result;
  };

  /// The rest is taken to hold as many equal GOPs as the part so far.
  [[nodiscard]] bool gpu_pays() const {
    if (!gpu_may_join_ || issued_frames_ <= first_.end) return false;
    if (job_.may_stop_early && done_frames_ == 0) return false;
    auto const left = job_.expected_frames.value_or(2 * issued_frames_) - issued_frames_;
    double const share = static_cast<double>(decoded_frames_) / static_cast<double>(issued_frames_);
    return share * cpu_seconds(engine_, job_, left) > seconds_worth_a_gpu;
  }

  /// A decoder with several threads wastes some of their time, but it gets through a segment
  /// sooner, so that fewer cores stand idle at the end.
  void start_cpu_workers() {
    constexpr int usual_threads = 4;
    constexpr int segments_for_each = 3;
    int const cores = decoding_threads(engine_, job_);
    bool const has_short_gops = first_.gops[0].size() > 2;
    int const most =
        has_short_gops || cores <= usual_threads ? cores : (cores - 1) / usual_threads + 1;
    auto const count =
        static_cast<int>(std::clamp<std::int64_t>(expected_segments_ / segments_for_each, 1, most));
    // A lone worker's threads often wait for each other, with no other worker to use the core.
    int const threads = count == 1 && cores > 1 ? cores + 2 : (cores + count - 1) / count;
    engine_.log(
        fmt::format("split: CPU workers: {}, threads for each decoder: {}", count, threads));
    comparator_settings const settings{engine_.device(), count == 1 ? cores : 1};
    for (int i = 0; i < count; ++i) {
      start([settings, threads, this] {
        segment_worker own{job_, settings, threads};
        serve(own);
      });
    }
  }

  /// Each finds out for itself whether the GPU has an engine for it, as asking takes long.
  void start_gpu_workers() {
    constexpr std::int64_t most_engines = 8;
    gpu_may_join_ = false;
    for (int number = 0; number < std::min(most_engines, expected_segments_); ++number) {
      start([number, this] { serve_on_gpu(number); });
    }
  }

  void serve_on_gpu(int number) {
    auto const device = engine_.device();
    comparator_settings const settings{{device_kind::cuda, device.index}, 1};
    std::optional<segment_worker> own;
    try {
      auto const sessions = static_cast<int>(job_.videos.size());
      int const count = (job_.videos.front()->gpu_engines(device.index) - 1) / sessions + 1;
      if (number >= count || abandoned_) return;
      own.emplace(job_, settings, std::max(engine_.threads() / count, 1));
      own->use_gpu();
      if (number == 0) engine_.log(fmt::format("split: NVDEC workers: up to {}", count));
    } catch (device_error const& failure) {
      if (number != 0) return;
      if (job_.keeps_frames) throw io::cannot_split{failure.what()};
      engine_.log(failure.what());
      if (device.type != device_kind::cuda) return;
      // There may be no other worker.
      own.emplace(job_, settings, engine_.threads());
    }
    serve(*own);
  }

  /// `mutex_` must be held.
  void start(std::function<void()> work) {
    try {
      threads_.emplace_back([this, work = std::move(work)] { guard(work); });
    } catch (std::system_error const&) {
      if (threads_.empty()) throw io::cannot_split{"the system has no thread to spare"};
    }
  }

  void guard(std::function<void()> const& work) {
    try {
      work();
    } catch (...) {
      std::scoped_lock const lock{mutex_};
      failed_start_ = std::current_exception();
      changed_.notify_all();
    }
  }

  void serve(segment_worker& own) {
    for (segment part; auto* const place = take(part);) {
      segment_result result;
      try {
        result = own.examine(part, abandoned_, engine_);
      } catch (...) {
        result = deferred_failure();
      }
      std::scoped_lock const lock{mutex_};
      place->result = std::move(result);
      changed_.notify_all();
    }
  }

  /// Sets `part` to the next segment. Null if there is no more to do.
  place_in_line* take(segment& part) {
    std::scoped_lock const planning{planner_mutex_};
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [this] { return abandoned_ || is_planned_ || has_room(); });
    if (abandoned_ || is_planned_) return nullptr;
    lock.unlock();
    std::optional<segment> next;
    segment_result failure;
    try {
      next = issued_frames_ == 0 ? first_ : planner_.next();
      if (next && is_too_much_to_keep(next->end - next->begin)) {
        throw io::cannot_split{"a GOP is too long to keep in device memory"};
      }
    } catch (...) {
      failure = deferred_failure();
    }
    lock.lock();
    changed_.notify_all();
    is_planned_ = failure || !next;
    if (failure) line_.push_back({0, std::move(failure)});
    if (is_planned_) return nullptr;
    part = std::move(*next);
    issued_frames_ = part.end;
    decoded_frames_ += part.is_equal ? 0 : part.end - part.begin;
    return &line_.emplace_back(place_in_line{part.end});
  }

  [[nodiscard]] bool has_room() const {
    return line_.size() < 2 * threads_.size() + 2 &&
           !is_too_much_to_keep(issued_frames_ - done_frames_);
  }

  [[nodiscard]] bool is_too_much_to_keep(std::int64_t frames) const {
    auto const& header = job_.videos.front()->header();
    auto const bytes = packed_bytes(header.layout, header.size.width, 0, header.size.height);
    return job_.keeps_frames && frames * static_cast<std::int64_t>(bytes) > kept_bytes_limit;
  }

  scan_engine const& engine_;
  split_job const& job_;
  std::mutex planner_mutex_;
  segment_planner planner_;
  segment const first_;
  std::int64_t expected_segments_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool gpu_may_join_;
  std::atomic<bool> abandoned_ = false;
  std::deque<place_in_line> line_;
  /// No more segments will join the line.
  bool is_planned_ = false;
  /// The frames handed out, those of them that need decoding, and those whose results are in.
  std::int64_t issued_frames_ = 0;
  std::int64_t decoded_frames_ = 0;
  std::int64_t done_frames_ = 0;
  std::exception_ptr failed_start_;
  /// Last, so that they are joined first.
  std::vector<std::jthread> threads_;
};

}  // namespace

void run_split(scan_engine const& engine, split_job const& job) {
  if (job.keeps_frames && !gpu_alone_wins(engine, job)) {
    throw io::cannot_split{"its frames are needed in turn, and no GPU would gain on that"};
  }
  segment_pool{engine, job}.run();
}

}  // namespace pxcmp
