#include "device/device_balance.hpp"

#include <algorithm>

#include "device/gpu_payoff.hpp"

namespace pxcmp {
namespace {

/// A smaller loss may be a few hard rows, or a thread that had to wait for its core.
constexpr double patience_seconds = 0.025;

/// Content changes, so the CPU is tried again. That may cost this share of the time on the GPU.
constexpr double retry_share = 1 / 32.0;

}  // namespace

double device_balance::record_cpu(double bytes, double seconds) {
  auto const loss = seconds - gpu_slowness_ * gpu_payoff::upload_seconds(bytes, threads_);
  lost_seconds_ = std::max(0.0, lost_seconds_ + loss);
  return loss;
}

void device_balance::record_gpu(double bytes, double seconds) {
  // What was lost while the GPU started says nothing of how long to stay on it.
  if (!gpu_has_run_) lost_seconds_ = std::min(lost_seconds_, 2 * patience_seconds);
  gpu_has_run_ = true;
  lost_seconds_ -= seconds * retry_share;
  // One slow scan, such as the first, which allocates, moves the estimate by an eighth at most.
  auto const slowness =
      std::min(seconds / gpu_payoff::upload_seconds(bytes, threads_), 2 * gpu_slowness_);
  gpu_slowness_ += (slowness - gpu_slowness_) / 8;
}

bool device_balance::is_worth_starting_gpu(double expected_loss) const {
  // Only half of the past loss counts: on a busy machine, some of it is time without a core.
  return prefers_gpu() &&
         gpu_payoff::is_worth_starting({.ahead = expected_loss, .so_far = lost_seconds_ / 2});
}

bool device_balance::prefers_gpu() const { return lost_seconds_ > patience_seconds; }

}  // namespace pxcmp
