#pragma once

#include <functional>
#include <memory>

#include "loops/resident_loop.hpp"

namespace pxcmp::loops {

/// Nobody knows how long a loop will be. So this runs on the CPU, and moves once that has lost as
/// much time against a GPU as the GPU takes to start.
class cpu_then_gpu final : public resident_loop {
 public:
  /// Gives the same loop from state 0. If it throws a `device_error`, the loop stays where it is.
  using loop_maker = std::function<std::unique_ptr<resident_loop>()>;

  cpu_then_gpu(std::unique_ptr<resident_loop> on_cpu, loop_maker make_on_gpu)
      : loop_{std::move(on_cpu)}, make_on_gpu_{std::move(make_on_gpu)} {}

  std::vector<step_totals> run(fused_judge& judge, loop_slice const& slice) override;
  void copy_state(std::int64_t step, void* rows, std::ptrdiff_t stride) override {
    loop_->copy_state(step, rows, stride);
  }
  [[nodiscard]] frame copy_of(std::int64_t step) override { return loop_->copy_of(step); }
  [[nodiscard]] std::string device() const override { return loop_->device(); }

 private:
  void move_to_gpu(fused_judge const& judge);

  std::unique_ptr<resident_loop> loop_;
  /// Empty once the choice is made.
  loop_maker make_on_gpu_;
};

}  // namespace pxcmp::loops
