#include "heap.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include <malloc.h>
#include <sys/mman.h>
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

void use_one_huge_page() {
  constexpr std::size_t huge_page = 2 << 20;
  constexpr std::size_t beyond_first_step = 256 << 10;
  use_one_heap();
  // A block that is never used makes the heap grow, and then fills it up to the next huge page.
  static auto* filler = static_cast<char*>(std::malloc(beyond_first_step));
  if (filler == nullptr) return;
  auto const start = reinterpret_cast<std::uintptr_t>(filler);
  auto const gap = (start + 2 * beyond_first_step + huge_page) / huge_page * huge_page - start;
  if (madvise(filler + gap, huge_page, MADV_HUGEPAGE) != 0) return;
  if (auto* const grown = std::realloc(filler, gap)) filler = static_cast<char*>(grown);
}

}  // namespace pxcmp::app
