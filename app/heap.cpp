#include "heap.hpp"

#include <algorithm>

#include <malloc.h>
#include <sys/resource.h>

namespace pxcmp::app {

void tune_heap() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  if (addresses.rlim_cur == RLIM_INFINITY) {
    // Under a cap, even a few bytes would be refused once a whole step did not fit.
    mallopt(M_TOP_PAD, 8 << 20);
  } else {
    // A thread's own heap takes 64 MB of addresses, so allow one for each GB.
    mallopt(M_ARENA_MAX, static_cast<int>(std::clamp<rlim_t>(addresses.rlim_cur >> 30, 1, 1024)));
  }
}

void use_one_heap() { mallopt(M_ARENA_MAX, 1); }

void keep_freed_pages() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
}

void trim_heap_after(std::int64_t answers) {
  constexpr int answers_per_trim = 1024;
  if (answers % answers_per_trim == 0) malloc_trim(0);
}

}  // namespace pxcmp::app
