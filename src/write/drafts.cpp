#include "write/drafts.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <list>

#include <sched.h>
#include <unistd.h>

#include "pxcmp/drafts.hpp"

namespace pxcmp {
namespace {

/// A signal handler may take this lock, which it may not do with a mutex. The heap is never used
/// under it, since the thread that a handler interrupted may hold that.
std::atomic_flag is_locked;
std::list<std::string> drafts;

/// Blocks the thread's signals first, or its own handler could wait for it.
sigset_t lock() {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  while (is_locked.test_and_set()) sched_yield();
  return before;
}

void unlock(sigset_t const& blocked_before) {
  is_locked.clear();
  pthread_sigmask(SIG_SETMASK, &blocked_before, nullptr);
}

}  // namespace

void remove_drafts() noexcept {
  lock();
  for (auto const& path : drafts) unlink(path.c_str());
}

bool write::make_draft(std::string const& path, std::function<bool(char const*)> const& make) {
  std::list entry{path};
  auto const blocked = lock();
  bool const is_made = make(path.c_str());
  if (is_made) drafts.splice(drafts.end(), entry);
  unlock(blocked);
  return is_made;
}

void write::forget_draft(std::string const& path) {
  std::list<std::string> forgotten;
  auto const blocked = lock();
  auto const entry = std::find(drafts.begin(), drafts.end(), path);
  if (entry != drafts.end()) forgotten.splice(forgotten.end(), drafts, entry);
  unlock(blocked);
}

}  // namespace pxcmp
