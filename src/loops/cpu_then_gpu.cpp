#include "loops/cpu_then_gpu.hpp"

#include <cmath>
#include <utility>

#include "device/gpu_payoff.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::loops {

std::vector<step_totals> cpu_then_gpu::run(fused_judge& judge, loop_slice const& slice) {
  auto const gpu_seconds = gpu_payoff::step_seconds * static_cast<double>(judge.policy.step());
  if (make_on_gpu_ && gpu_payoff::is_worth_starting({.so_far = slice.start_time - gpu_seconds})) {
    move_to_gpu(judge);
    make_on_gpu_ = nullptr;
  }
  return loop_->run(judge, slice);
}

void cpu_then_gpu::move_to_gpu(fused_judge const& judge) {
  try {
    // Both give the same states, so taking the steps again rebuilds the anchor, the checkpoint and
    // the tiles' records. No time passes for the replay, so a stable time cannot cut it short.
    auto on_gpu = make_on_gpu_();
    fused_judge replay{detail::convergence_policy{judge.policy.rule()}};
    while (replay.policy.step() < judge.policy.step()) {
      static_cast<void>(on_gpu->run(replay, {NAN, INFINITY, judge.policy.step()}));
    }
    loop_ = std::move(on_gpu);
  } catch (device_error const&) {
    return;  // There is no GPU, or no room on it.
  }
}

}  // namespace pxcmp::loops
