#include "core/side_thread.hpp"

#include <utility>

namespace pxcmp {

side_thread::side_thread(std::function<void()> work) : work_{std::move(work)} {
  sched_getaffinity(0, sizeof allowed_, &allowed_);
  auto elsewhere = allowed_;
  CPU_CLR(sched_getcpu(), &elsewhere);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (CPU_COUNT(&elsewhere) > 0) {
    pthread_attr_setaffinity_np(&attributes, sizeof elsewhere, &elsewhere);
  }
  started_ = pthread_create(&handle_, &attributes, run, this) == 0;
  pthread_attr_destroy(&attributes);
}

side_thread::~side_thread() {
  if (started_) pthread_join(handle_, nullptr);
}

void* side_thread::run(void* self) {
  auto& thread = *static_cast<side_thread*>(self);
  // From here on it may move freely, as may any threads that it starts.
  sched_setaffinity(0, sizeof thread.allowed_, &thread.allowed_);
  thread.work_();
  return nullptr;
}

}  // namespace pxcmp
