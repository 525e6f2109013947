#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>

#include "io/source.hpp"
#include "os/ordered_queue.hpp"
#include "os/spares.hpp"

namespace pxcmp {

/// Decodes two sources at once, each a little ahead of the one thread that takes their output.
///
/// No thread is tied to a source: whichever has nothing to do takes a step on one that is free, so
/// two cores stay busy however the cost falls between the two files and the comparing. A failure
/// waits in line like any other output, so the caller sees what it would see with no threads.
class read_ahead {
 public:
  struct input {
    std::unique_ptr<io::source> source;
    /// The next frame may be long in coming, as in a pipe, so it is not waited for unasked.
    bool is_live = false;
  };

  /// Threads are borrowed once the work has proved worth them. `threads` must outlive this.
  read_ahead(input a, input b, executor& threads);

  /// Starts the threads now.
  void start_helpers();

  /// As those of `io::source`, for side 0 or 1. The result lasts until the next call for that side.
  [[nodiscard]] std::optional<frame_header> const& next_frame(int side);
  [[nodiscard]] strip const& read_strip(int side);

 private:
  /// The outcome of one call of a source.
  struct step {
    std::optional<frame_header> header;
    strip rows;
    std::optional<spares<byte_buffer>::loan> storage;
    std::size_t bytes = 0;
  };

  struct side_state {
    input from;
    spares<byte_buffer> storage;
    std::optional<step> taken;
    /// These three belong to the step that is due, if there is one.
    frame_header frame;
    std::int64_t rows_left = 0;
    bool has_ended = false;

    std::mutex mutex;
    /// A step is queued or running. A side has only one such at a time.
    bool is_step_due = false;
    int ready_steps = 0;
    std::size_t ready_bytes = 0;

    [[nodiscard]] bool can_run_ahead() const;
    [[nodiscard]] step decode();
  };

  step const& take(int side);
  /// The side's mutex must be held.
  void queue_step(int side);

  std::array<side_state, 2> sides_;
  int helpers_;
  bool has_started_helpers_ = false;
  /// In the frames announced so far.
  std::int64_t pixels_ = 0;
  /// A line for each side. Last, since it waits for the steps under way.
  ordered_queue<step> steps_;
};

}  // namespace pxcmp
