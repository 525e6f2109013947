#include "compare/read_ahead.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace pxcmp {
namespace {

/// A side runs no further ahead than either of these, so that its strips stay in the cache.
constexpr int max_ready_steps = 3;
constexpr std::size_t max_ready_bytes = 4 << 20;

/// Decoding this many pixels takes about as long as starting a thread.
constexpr std::int64_t pixels_worth_a_thread = 1 << 16;

/// A thread stays awake for about the time of a strip: one that sleeps is often woken on the core
/// of its waker.
constexpr std::chrono::microseconds patience{500};

}  // namespace

read_ahead::read_ahead(input a, input b, executor& threads)
    : sides_{side_state{std::move(a)}, side_state{std::move(b)}},
      helpers_{std::min(threads.threads() - 1, 2)},
      steps_{threads, {.lines = 2, .linger = patience}} {}

void read_ahead::start_helpers() {
  if (std::exchange(has_started_helpers_, true)) return;
  for (int const side : {0, 1}) {
    std::scoped_lock const lock{sides_[side].mutex};
    if (sides_[side].can_run_ahead()) queue_step(side);
  }
  steps_.resize(helpers_, 1);
}

std::optional<frame_header> const& read_ahead::next_frame(int side) {
  auto const& header = take(side).header;
  if (header && pixels_ < pixels_worth_a_thread) pixels_ += header->size.pixels();
  return header;
}

strip const& read_ahead::read_strip(int side) {
  // Not sooner, as the headers alone may settle the comparison.
  if (pixels_ >= pixels_worth_a_thread) start_helpers();
  return take(side).rows;
}

read_ahead::step const& read_ahead::take(int side) {
  auto& own = sides_[side];
  own.taken.reset();
  std::unique_lock lock{own.mutex};
  if (own.ready_steps == 0 && !own.is_step_due) queue_step(side);
  lock.unlock();
  own.taken.emplace(steps_.pop(side));
  lock.lock();
  --own.ready_steps;
  own.ready_bytes -= own.taken->bytes;
  if (own.can_run_ahead()) queue_step(side);
  return *own.taken;
}

void read_ahead::queue_step(int side) {
  auto const decode = [this, side] {
    auto& own = sides_[side];
    auto next = own.decode();
    std::scoped_lock const lock{own.mutex};
    own.is_step_due = false;
    ++own.ready_steps;
    own.ready_bytes += next.bytes;
    if (own.can_run_ahead()) queue_step(side);
    return next;
  };
  sides_[side].is_step_due = true;
  steps_.push(decode, side);
}

bool read_ahead::side_state::can_run_ahead() const {
  return !is_step_due && !has_ended && ready_steps < max_ready_steps &&
         ready_bytes < max_ready_bytes && (rows_left > 0 || !from.is_live);
}

read_ahead::step read_ahead::side_state::decode() {
  step next;
  if (rows_left > 0) {
    next.rows = from.source->read_strip(*next.storage.emplace(storage.borrow()));
    next.bytes = packed_bytes(frame.layout, frame.size.width, next.rows.top, next.rows.rows);
    rows_left -= next.rows.rows;
  } else if ((next.header = from.source->next_frame())) {
    frame = *next.header;
    rows_left = frame.size.height;
  } else {
    has_ended = true;
  }
  return next;
}

}  // namespace pxcmp
