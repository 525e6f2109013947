#pragma once

namespace pxcmp {

/// Decides, from the times of past scans, whether pixels in host memory are worth their upload.
///
/// A scan on the CPU takes a thousand times as long for some content and options as for others, so
/// nothing is predicted. One figure is kept: the time that the CPU has lost, net, against a GPU.
class device_balance {
 public:
  /// `threads` copy pixels for the upload.
  explicit device_balance(int threads) : threads_{threads} {}

  /// Notes a scan of `bytes` in both strips. Returns how much sooner the GPU would have finished,
  /// which is negative if the CPU was the faster.
  double record_cpu(double bytes, double seconds);
  void record_gpu(double bytes, double seconds);

  /// `expected_loss` is what the CPU will lose on work that is known to follow.
  [[nodiscard]] bool is_worth_starting_gpu(double expected_loss) const;

  /// Where the next scan goes, once a GPU has started.
  [[nodiscard]] bool prefers_gpu() const;

 private:
  int threads_;
  /// This GPU's times over the usual ones, which are an H100's.
  double gpu_slowness_ = 1;
  double lost_seconds_ = 0;
  bool gpu_has_run_ = false;
};

}  // namespace pxcmp
