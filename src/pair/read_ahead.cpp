#include "pair/read_ahead.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace pxcmp {
namespace {

/// A lane runs no further ahead than either of these, so that its strips stay in the cache.
constexpr std::size_t max_ready_steps = 3;
constexpr std::size_t max_ready_bytes = 4 << 20;

/// Decoding this many pixels takes about as long as starting a thread.
constexpr std::int64_t pixels_worth_a_thread = 1 << 16;

/// A thread stays awake for about the time of a strip: one that sleeps is often woken on the core
/// of its waker.
constexpr std::chrono::microseconds patience{500};

}  // namespace

read_ahead::read_ahead(input a, input b, int threads)
    : lanes_{lane{std::move(a)}, lane{std::move(b)}}, threads_{threads} {
  // A helper has nobody to throw to, so its queue must never need to grow.
  for (auto& path : lanes_) path.ready.reserve(max_ready_steps);
}

read_ahead::~read_ahead() {
  std::scoped_lock const lock{mutex_};
  closing_ = true;
  announce_change();
}

void read_ahead::start_helpers() {
  // The caller asks for side 0 first, so the first helper begins with the other.
  for (int i = 0; i < std::min(threads_ - 1, 2); ++i) {
    if (!helpers_[i]) helpers_[i].emplace([this, i] { help(1 - i); });
  }
}

std::optional<frame_header> const& read_ahead::next_frame(int side) {
  auto const& header = take(side).header;
  if (header && work_ < pixels_worth_a_thread) work_ += header->size.pixels();
  return header;
}

strip const& read_ahead::read_strip(int side) {
  // Not sooner, as the headers alone may settle the comparison.
  if (work_ >= pixels_worth_a_thread) start_helpers();
  return take(side).rows;
}

read_ahead::step const& read_ahead::take(int side) {
  auto& wanted = lanes_[side];
  auto& other = lanes_[1 - side];
  auto storage = std::exchange(wanted.taken, {}).storage;
  std::unique_lock lock{mutex_};
  if (storage.data() != nullptr) wanted.spare_storage.push_back(std::move(storage));
  while (wanted.ready.empty()) {
    if (!wanted.busy) {
      run_step(wanted, lock);
    } else if (other.can_run_ahead()) {
      run_step(other, lock);
    } else {
      await_change(lock);
    }
  }
  wanted.taken = std::move(wanted.ready.front());
  wanted.ready.erase(wanted.ready.begin());
  wanted.ready_bytes -= wanted.taken.bytes;
  announce_change();
  if (wanted.taken.failure) std::rethrow_exception(wanted.taken.failure);
  return wanted.taken;
}

void read_ahead::run_step(lane& path, std::unique_lock<std::mutex>& lock) {
  step next;
  if (path.rows_left > 0 && !path.spare_storage.empty()) {
    next.storage = std::move(path.spare_storage.back());
    path.spare_storage.pop_back();
  }
  path.busy = true;
  lock.unlock();
  path.decode(next);
  lock.lock();
  path.busy = false;
  path.ended = !next.header && next.rows.rows == 0;
  path.ready_bytes += next.bytes;
  path.ready.push_back(std::move(next));
  announce_change();
}

void read_ahead::help(int side) {
  std::unique_lock lock{mutex_};
  while (!closing_) {
    // Changing sides moves a decoder's state to another core's cache, so it is the second choice.
    if (!lanes_[side].can_run_ahead() && lanes_[1 - side].can_run_ahead()) side = 1 - side;
    if (lanes_[side].can_run_ahead()) {
      run_step(lanes_[side], lock);
    } else {
      await_change(lock);
    }
  }
}

void read_ahead::announce_change() {
  ++changes_;
  changed_.notify_all();
}

void read_ahead::await_change(std::unique_lock<std::mutex>& lock) {
  using clock = std::chrono::steady_clock;
  auto const has_changed = [this, seen = changes_.load()] { return changes_ != seen; };
  lock.unlock();
  for (auto const end = clock::now() + patience; !has_changed() && clock::now() < end;) {
    std::this_thread::yield();
  }
  lock.lock();
  changed_.wait(lock, has_changed);
}

bool read_ahead::lane::can_run_ahead() const {
  return !busy && !ended && ready.size() < max_ready_steps && ready_bytes < max_ready_bytes &&
         (rows_left > 0 || !from.is_live);
}

void read_ahead::lane::decode(step& into) {
  try {
    if (rows_left > 0) {
      into.rows = from.source->read_strip(into.storage);
      into.bytes = packed_bytes(frame.layout, frame.size.width, into.rows.top, into.rows.rows);
      rows_left -= into.rows.rows;
    } else if ((into.header = from.source->next_frame())) {
      frame = *into.header;
      rows_left = frame.size.height;
    }
  } catch (...) {
    into.header.reset();
    into.failure = std::current_exception();
  }
}

}  // namespace pxcmp
