#pragma once

#include "split/run_split.hpp"

namespace pxcmp {

/// The workers on the CPU, and the threads of each.
struct cpu_crew {
  int workers = 0;
  int decoder_threads = 1;
  int scan_threads = 1;
};

/// Says which decoders a job gets. It starts none.
class decoder_choice {
 public:
  /// Both must outlive it.
  decoder_choice(scan_engine const& engine, split_job const& job);

  /// For about so many `segments`, of which `first` is taken to be typical.
  [[nodiscard]] cpu_crew crew_for(segment const& first, std::int64_t segments) const;

  [[nodiscard]] bool may_use_gpu() const;

  /// Whether NVDEC, beside the CPU, would win back its start over so many frames of each video.
  [[nodiscard]] bool gpu_pays_for(double frames) const;

  /// The same for all the frames that are expected.
  [[nodiscard]] bool is_long() const;

  /// For a job that keeps frames, and so cannot share its work with the CPU.
  /// @throws cannot_split if the GPU cannot be used.
  [[nodiscard]] bool gpu_alone_wins() const;

 private:
  scan_engine const& engine_;
  split_job const& job_;
  /// The cores that decode.
  int cores_;
  /// In one frame of each video.
  double pixels_ = 0;
};

}  // namespace pxcmp
