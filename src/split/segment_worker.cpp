#include "split/segment_worker.hpp"

#include <utility>

#include <fmt/core.h>

namespace pxcmp {

segment_worker::segment_worker(split_job const& job, comparator_settings settings,
                               int decoder_threads)
    : job_{job}, engine_{std::move(settings)}, decoder_threads_{decoder_threads} {}

void segment_worker::use_gpu() {
  for (auto const* video : job_.videos) {
    decoders_.push_back(video->make_gpu_decoder(engine_.device().index));
  }
  is_on_gpu_ = true;
}

segment_result segment_worker::examine(segment const& part, std::atomic<bool> const& abandoned,
                                       scan_engine const& engine) {
  if (part.is_equal) return job_.examine({part, {}, engine_, {}});
  if (is_on_gpu_) {
    try {
      return decode(part, abandoned);
    } catch (device_error const& failure) {
      if (job_.keeps_frames) throw io::cannot_split{failure.what()};
      engine.log(fmt::format("{}; decoding on the CPU", failure.what()));
    }
    is_on_gpu_ = false;
    decoders_.clear();
  }
  for (auto side = decoders_.size(); side < job_.videos.size(); ++side) {
    decoders_.push_back(job_.videos[side]->make_decoder(decoder_threads_));
  }
  return decode(part, abandoned);
}

segment_result segment_worker::decode(segment const& part, std::atomic<bool> const& abandoned) {
  std::vector<segment_frames> frames;
  frames.reserve(decoders_.size());
  for (int side = 0; side < std::ssize(decoders_); ++side) {
    frames.emplace_back(part, side, *decoders_[side], abandoned);
  }
  return job_.examine({part, frames, engine_, decoders_.front()->stream()});
}

}  // namespace pxcmp
