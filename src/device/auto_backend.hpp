#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/backend.hpp"
#include "device/device_balance.hpp"
#include "os/executor.hpp"

namespace pxcmp {

/// Scans strips in host memory on the CPU, and on a GPU while that proves to be the faster.
///
/// The driver is not touched until it pays, and the CPU works on while it starts. A GPU that cannot
/// start, or that fails, is left alone from then on.
class auto_backend final : public backend {
 public:
  struct parts {
    /// Must outlive this back end.
    backend& cpu;
    /// Called once at most, on another thread. It may throw.
    std::function<std::unique_ptr<backend>()> make_gpu;
    /// In seconds, from any start.
    std::function<double()> now;
    /// Must outlive this back end.
    executor& threads;
  };

  explicit auto_backend(parts given)
      : parts_{std::move(given)}, balance_{parts_.threads.threads()} {}

  [[nodiscard]] scan_result scan(scan_job const& job) override;

  /// See `comparator::expect_more`.
  void expect_more(std::int64_t frames) { frames_ahead_ = frames; }

  [[nodiscard]] bool has_called_for_gpu() const { return starter_.has_value(); }

  /// Of the device that took the latest rows.
  [[nodiscard]] std::string name() const override { return latest_->name(); }

 private:
  [[nodiscard]] scan_result scan_on_cpu(scan_job const& job);
  /// What the CPU will lose in the rows below `job`, and in the frames that are expected.
  [[nodiscard]] double expected_loss(scan_job const& job, double its_loss) const;
  /// Nothing if the rows are for the CPU after all.
  [[nodiscard]] std::optional<scan_result> try_gpu(scan_job const& job);
  void start_gpu_async();

  parts parts_;
  device_balance balance_;
  backend const* latest_ = &parts_.cpu;
  /// What the CPU has lost in the rows of this frame so far.
  double frame_loss_ = 0;
  /// The same over all frames, and how many those were.
  double whole_loss_ = 0;
  double frames_done_ = 0;
  std::int64_t frames_ahead_ = 0;
  /// Belongs to `starter_` until `gpu_is_ready_`.
  std::unique_ptr<backend> gpu_;
  std::atomic<bool> gpu_is_ready_ = false;
  std::optional<executor::task> starter_;
};

}  // namespace pxcmp
