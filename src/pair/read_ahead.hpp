#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/side_thread.hpp"
#include "io/source.hpp"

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

  /// `threads` includes the caller's. The others start once the work has proved worth them.
  read_ahead(input a, input b, int threads);
  read_ahead(read_ahead const&) = delete;
  read_ahead& operator=(read_ahead const&) = delete;
  /// Waits for the steps under way.
  ~read_ahead();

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
    byte_buffer storage;
    std::size_t bytes = 0;
    std::exception_ptr failure;
  };

  struct lane {
    input from;
    /// These two belong to the thread that made the lane busy.
    frame_header frame;
    std::int64_t rows_left = 0;

    bool busy = false;
    bool ended = false;
    std::vector<step> ready;
    std::size_t ready_bytes = 0;
    step taken;
    std::vector<byte_buffer> spare_storage;

    [[nodiscard]] bool can_run_ahead() const;
    void decode(step& into);
  };

  step const& take(int side);
  void run_step(lane& path, std::unique_lock<std::mutex>& lock);
  void help(int side);
  void announce_change();
  void await_change(std::unique_lock<std::mutex>& lock);

  std::array<lane, 2> lanes_;
  int threads_;
  /// The cost of the frames announced so far, in pixels.
  std::int64_t work_ = 0;
  std::mutex mutex_;
  /// Counts the changes that a thread might be waiting for.
  std::atomic<std::uint64_t> changes_ = 0;
  std::condition_variable changed_;
  bool closing_ = false;
  /// Last, so that they are joined first.
  std::array<std::optional<side_thread>, 2> helpers_;
};

}  // namespace pxcmp
