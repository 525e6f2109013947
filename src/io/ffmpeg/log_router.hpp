#pragma once

#include <cstdarg>
#include <string_view>

namespace pxcmp::io::ffmpeg {

class log_sink {
 public:
  /// Takes one of FFmpeg's warnings or errors, from any thread.
  virtual void record(int level, std::string_view message) = 0;

 protected:
  ~log_sink() = default;
};

/// FFmpeg has one log for the process, so the one router has a module of its own, "ffmpeg_log".
///
/// A message goes to the sink that is the `opaque` of the codec context that logged it, or else to
/// the sink of the thread. Other messages are dropped.
class log_router {
 public:
  /// The type of `av_log_set_callback`.
  using callback_setter = void(void (*)(void*, int, char const*, std::va_list));

  /// Takes over the log of another copy of FFmpeg as well.
  virtual void listen(callback_setter& set_callback) = 0;

  virtual void add(log_sink& sink) = 0;
  virtual void remove(log_sink& sink) = 0;
  /// Sets the calling thread's sink, and returns the one before. Either may be null.
  virtual log_sink* exchange_thread_sink(log_sink* sink) = 0;

 protected:
  ~log_router() = default;
};

}  // namespace pxcmp::io::ffmpeg
