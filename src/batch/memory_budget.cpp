#include "batch/memory_budget.hpp"

#include <algorithm>
#include <limits>

namespace pxcmp::batch {
namespace {

/// Two whole frames of 8-bit RGBA. Readers that give strips hold less, and deep samples take more.
std::int64_t bytes_for(extent frame) {
  constexpr std::int64_t bytes_per_pixel = 8;
  constexpr auto most_pixels = std::numeric_limits<std::int64_t>::max() / bytes_per_pixel;
  return std::min(frame.pixels(), most_pixels) * bytes_per_pixel;
}

}  // namespace

memory_budget::claim::~claim() {
  std::scoped_lock const lock{budget_.mutex_};
  budget_.free_ += bytes_;
  if (budget_.unbounded_ == this) budget_.unbounded_ = nullptr;
  budget_.released_.notify_all();
}

void memory_budget::claim::raise_to(std::int64_t bytes) {
  std::unique_lock lock{budget_.mutex_};
  while (bytes > bytes_ && budget_.unbounded_ != this) {
    if (bytes - bytes_ <= budget_.free_) {
      budget_.free_ -= bytes - bytes_;
      bytes_ = bytes;
    } else if (budget_.unbounded_ == nullptr) {
      budget_.unbounded_ = this;
    } else {
      budget_.released_.wait(lock);
    }
  }
}

read_options memory_budget::claim::watching(read_options reading) {
  reading.before_frame = [this](extent frame) { raise_to(bytes_for(frame)); };
  return reading;
}

}  // namespace pxcmp::batch
