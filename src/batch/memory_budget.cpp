#include "batch/memory_budget.hpp"

namespace pxcmp::batch {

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
  // The other file of the pair is taken to need as much.
  reading.before_frame = [this, callers = std::move(reading.before_frame)](std::int64_t bytes) {
    if (callers) callers(bytes);
    raise_to(2 * bytes);
  };
  return reading;
}

}  // namespace pxcmp::batch
