#include "compare/segment_pool.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include <fmt/core.h>

namespace pxcmp {
namespace {

using device_kind = device_choice::kind;

/// Roughly what one core decodes in a second, and the time that a GPU needs to repay its start.
constexpr double pixels_per_core_second = 200e6;
constexpr double seconds_worth_a_gpu = 1.5;

/// A thread's engine and decoders.
class worker {
 public:
  worker(split_job const& job, comparator_settings settings, int decoder_threads)
      : job_{job}, tools_{std::move(settings)}, decoder_threads_{decoder_threads} {}

  void use_gpu() {
    for (auto const* video : job_.videos) {
      decoders_.push_back(video->make_gpu_decoder(tools_.device().index));
    }
    is_on_gpu_ = true;
  }

  segment_result examine(segment const& part, std::atomic<bool> const& abandoned,
                         engine const& log) {
    if (part.is_equal) return job_.examine({part, {}, tools_, {}});
    if (is_on_gpu_) {
      try {
        return decode(part, abandoned);
      } catch (device_error const& failure) {
        log.log(fmt::format("{}; decoding on the CPU", failure.what()));
      }
      is_on_gpu_ = false;
      decoders_.clear();
    }
    for (auto side = decoders_.size(); side < job_.videos.size(); ++side) {
      decoders_.push_back(job_.videos[side]->make_decoder(decoder_threads_));
    }
    return decode(part, abandoned);
  }

 private:
  segment_result decode(segment const& part, std::atomic<bool> const& abandoned) {
    std::vector<segment_frames> frames;
    frames.reserve(decoders_.size());
    for (int side = 0; side < std::ssize(decoders_); ++side) {
      frames.emplace_back(part, side, *decoders_[side], abandoned);
    }
    return job_.examine({part, frames, tools_, decoders_.front()->stream()});
  }

  split_job const& job_;
  engine tools_;
  int decoder_threads_;
  std::vector<std::unique_ptr<io::gop_decoder>> decoders_;
  bool is_on_gpu_ = false;
};

class segment_pool {
 public:
  segment_pool(engine const& tools, split_job const& job)
      : tools_{tools}, job_{job}, planner_{job.videos}, first_{planner_.next()} {
    auto const length = first_->is_equal ? usual_gop_frames : first_->end;
    expected_segments_ = (job.expected_frames.value_or(1 << 30) + length - 1) / length;
    gpu_may_join_ = tools.device().type != device_kind::cpu &&
                    std::all_of(job.videos.begin(), job.videos.end(),
                                [](auto const* video) { return video->suits_gpu(); });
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
    bool const gpu_leads = gpu_may_join_ && tools_.device().type == device_kind::cuda;
    if (gpu_leads) start_gpu_workers();
    if (!gpu_leads || cpu_seconds(job_.expected_frames.value_or(0)) > seconds_worth_a_gpu) {
      start_cpu_workers();
    }
    while (committed_ != total_) {
      if (failed_start_) std::rethrow_exception(failed_start_);
      if (gpu_pays()) start_gpu_workers();
      auto result = results_.extract(committed_);
      if (result.empty()) {
        changed_.wait(lock);
        continue;
      }
      lock.unlock();
      if (!result.mapped()()) return;
      result = {};
      lock.lock();
      ++committed_;
      changed_.notify_all();
    }
  }

 private:
  static constexpr std::int64_t usual_gop_frames = 250;

  [[nodiscard]] double cpu_seconds(std::int64_t frames) const {
    double pixels = 0;
    for (auto const* video : job_.videos)
      pixels += static_cast<double>(video->header().size.pixels());
    return static_cast<double>(frames) * pixels / (pixels_per_core_second * tools_.threads());
  }

  /// The rest is taken to hold as many equal GOPs as the part so far.
  [[nodiscard]] bool gpu_pays() const {
    if (!gpu_may_join_ || issued_ < 2 || (job_.may_stop_early && committed_ == 0)) return false;
    auto const left = job_.expected_frames.value_or(2 * issued_frames_) - issued_frames_;
    double const share = static_cast<double>(decoded_frames_) / static_cast<double>(issued_frames_);
    return share * cpu_seconds(left) > seconds_worth_a_gpu;
  }

  /// A decoder with several threads wastes some of their time, but it gets through a segment
  /// sooner, so that fewer cores stand idle at the end.
  void start_cpu_workers() {
    int const cores = tools_.threads();
    bool const has_short_gops = !first_->is_equal && std::ssize(first_->gops[0]) > 2;
    int const most = has_short_gops || cores <= 4 ? cores : cores / 4;
    int const count = static_cast<int>(std::clamp<std::int64_t>(expected_segments_ / 3, 1, most));
    int const threads = (cores + count - 1) / std::max(count, 1);
    tools_.log(fmt::format("split: {} CPU workers with {} threads to a decoder", count, threads));
    comparator_settings const settings{tools_.device(), count == 1 ? cores : 1};
    for (int i = 0; i < count; ++i) {
      start([=, this] {
        worker own{job_, settings, threads};
        serve(own);
      });
    }
  }

  void start_gpu_workers() {
    constexpr std::int64_t most = 8;  // No GPU has more decoding engines.
    gpu_may_join_ = false;
    for (int number = 0; number < std::min(most, expected_segments_); ++number) {
      start([number, this] { serve_on_gpu(number); });
    }
  }

  void serve_on_gpu(int number) {
    auto const device = tools_.device();
    comparator_settings const settings{{device_kind::cuda, device.index}, 1};
    std::optional<worker> own;
    try {
      int const engines = job_.videos.front()->gpu_engines(device.index);
      if (number >= engines || abandoned_) return;
      own.emplace(job_, settings, std::max(tools_.threads() / engines, 1));
      own->use_gpu();
      if (number == 0) tools_.log(fmt::format("split: up to {} NVDEC workers", engines));
    } catch (device_error const& failure) {
      if (number != 0) return;
      tools_.log(failure.what());
      // There may be no other worker.
      if (device.type != device_kind::cuda) return;
      own.emplace(job_, settings, tools_.threads());
    }
    serve(*own);
  }

  /// `mutex_` must be held.
  template <class Work>
  void start(Work work) {
    threads_.emplace_back([this, work] {
      try {
        work();
      } catch (...) {
        std::scoped_lock const lock{mutex_};
        failed_start_ = std::current_exception();
        changed_.notify_all();
      }
    });
  }

  [[nodiscard]] static segment_result failure() {
    return [thrown = std::current_exception()]() -> bool { std::rethrow_exception(thrown); };
  }

  void serve(worker& own) {
    std::int64_t ticket = 0;
    while (auto const part = take(ticket)) {
      segment_result result;
      try {
        result = own.examine(*part, abandoned_, tools_);
      } catch (...) {
        result = failure();
      }
      std::scoped_lock const lock{mutex_};
      results_.emplace(ticket, std::move(result));
      changed_.notify_all();
    }
  }

  /// The next segment, and its place in line. Nothing if there is no more to do.
  std::optional<segment> take(std::int64_t& ticket) {
    std::scoped_lock const planning{planner_mutex_};
    std::unique_lock lock{mutex_};
    changed_.wait(
        lock, [this] { return abandoned_ || issued_ - committed_ < 2 * std::ssize(threads_) + 2; });
    if (abandoned_ || total_) return std::nullopt;
    lock.unlock();
    std::optional<segment> part;
    segment_result failed;
    try {
      part = issued_ == 0 ? first_ : planner_.next();
    } catch (...) {
      failed = failure();
    }
    lock.lock();
    if (failed) results_.emplace(issued_++, std::move(failed));
    if (part) {
      ticket = issued_++;
      issued_frames_ = part->end;
      decoded_frames_ += part->is_equal ? 0 : part->end - part->begin;
    } else {
      total_ = issued_;
    }
    changed_.notify_all();
    return part;
  }

  engine const& tools_;
  split_job const& job_;
  std::mutex planner_mutex_;
  segment_planner planner_;
  std::optional<segment> const first_;
  std::int64_t expected_segments_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool gpu_may_join_ = false;
  std::atomic<bool> abandoned_ = false;
  /// These count segments. The total is known once the planner has stopped.
  std::int64_t issued_ = 0;
  std::int64_t committed_ = 0;
  std::optional<std::int64_t> total_;
  std::int64_t issued_frames_ = 0;
  std::int64_t decoded_frames_ = 0;
  std::map<std::int64_t, segment_result> results_;
  std::exception_ptr failed_start_;
  /// Last, so that they are joined first.
  std::vector<std::jthread> threads_;
};

}  // namespace

void run_split(engine const& tools, split_job const& job) { segment_pool{tools, job}.run(); }

}  // namespace pxcmp
