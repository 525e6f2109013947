#include "device/device_balance.hpp"

#include <algorithm>

namespace pxcmp {
namespace {

/// For the driver to start, and to end with the process.
constexpr double gpu_start_seconds = 0.3;

/// A smaller loss may be a few hard rows, or a thread that had to wait for its core.
constexpr double patience_seconds = 0.025;

/// Content changes, so the CPU is tried again. That may cost this share of the time on the GPU.
constexpr double retry_share = 1 / 32.0;

}  // namespace

device_balance::device_balance(int threads)
    // Each core copies to pinned memory at about 6 GB/s, until the bus is the limit.
    : upload_bytes_per_second_{std::min(6e9 * threads, 14e9)} {}

double device_balance::record_cpu(double bytes, double seconds) {
  auto const loss = seconds - gpu_slowness_ * usual_gpu_seconds(bytes);
  lost_seconds_ = std::max(0.0, lost_seconds_ + loss);
  return loss;
}

void device_balance::record_gpu(double bytes, double seconds) {
  // What was lost while the GPU started says nothing of how long to stay on it.
  if (!gpu_has_run_) lost_seconds_ = std::min(lost_seconds_, 2 * patience_seconds);
  gpu_has_run_ = true;
  lost_seconds_ -= seconds * retry_share;
  // One slow scan, such as the first, which allocates, moves the estimate by an eighth at most.
  auto const slowness = std::min(seconds / usual_gpu_seconds(bytes), 2 * gpu_slowness_);
  gpu_slowness_ += (slowness - gpu_slowness_) / 8;
}

bool device_balance::is_worth_starting_gpu(double expected_loss) const {
  // With no work in sight, the past has to promise more.
  return prefers_gpu() &&
         (expected_loss > gpu_start_seconds || lost_seconds_ > 2 * gpu_start_seconds);
}

bool device_balance::prefers_gpu() const { return lost_seconds_ > patience_seconds; }

double device_balance::usual_gpu_seconds(double bytes) const {
  constexpr double round_trip_seconds = 40e-6;
  return round_trip_seconds + bytes / upload_bytes_per_second_;
}

}  // namespace pxcmp
