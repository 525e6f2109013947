#include "split/segment_worker.hpp"

#include <utility>

#include <fmt/core.h>

namespace pxcmp {

segment_worker::segment_worker(split_job const& job, comparator_settings settings,
                               int decoder_threads, bool on_gpu)
    : job_{job},
      engine_{std::move(settings)},
      decoder_threads_{decoder_threads},
      is_on_gpu_{on_gpu} {
  if (!on_gpu) return;
  for (auto const* video : job_.videos) {
    decoders_.push_back(video->make_gpu_decoder(engine_.device().index));
  }
}

merge_step segment_worker::examine(segment const& part, std::function<bool()> const& is_unwanted,
                                   scan_engine const& engine) {
  if (part.is_equal) return job_.examine({part, {}, engine_, {}});
  if (is_on_gpu_) {
    try {
      return decode(part, is_unwanted);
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
  return decode(part, is_unwanted);
}

merge_step segment_worker::decode(segment const& part, std::function<bool()> const& is_unwanted) {
  std::vector<segment_frames> frames;
  frames.reserve(decoders_.size());
  for (int side = 0; side < std::ssize(decoders_); ++side) {
    frames.emplace_back(part, side, *decoders_[side], is_unwanted);
  }
  return job_.examine({part, frames, engine_, decoders_.front()->stream()});
}

}  // namespace pxcmp
