#pragma once

#include <exception>
#include <mutex>
#include <string>

#include "io/ffmpeg/log_router.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io::ffmpeg {

/// What goes wrong while FFmpeg reads one file. Some damage shows only in its log. Thread-safe.
class log_capture final : public log_sink {
 public:
  /// While one of these lives, whatever FFmpeg logs on this thread is captured.
  class scope {
   public:
    explicit scope(log_capture& capture)
        : router_{capture.router_}, outer_{router_.exchange_thread_sink(&capture)} {}
    scope(scope const&) = delete;
    scope& operator=(scope const&) = delete;
    ~scope() { router_.exchange_thread_sink(outer_); }

   private:
    log_router& router_;
    log_sink* outer_;
  };

  /// `file` must outlive this object, and this object every context that logs to it.
  explicit log_capture(input_file const& file);
  ~log_capture();

  void record(int level, std::string_view message) override;

  /// Keeps the exception being handled, which cannot pass through FFmpeg, for `check` to throw.
  void keep_exception();

  /// Drops the errors so far, such as those from probing a stream that starts between keyframes.
  void forget_errors();

  /// Lets errors that start so pass from now on; none if it is empty.
  void tolerate(std::string_view message);

  [[nodiscard]] bool has_errors() const;

  /// @throws file_error if an error was logged, or if `status`, from FFmpeg, is negative.
  void check(int status = 0) const;

  [[nodiscard]] input_file const& file() const { return file_; }

 private:
  input_file const& file_;
  log_router& router_;
  mutable std::mutex mutex_;
  std::string tolerated_;
  std::string first_error_;
  std::exception_ptr exception_;
};

}  // namespace pxcmp::io::ffmpeg
