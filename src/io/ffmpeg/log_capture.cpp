#include "io/ffmpeg/log_capture.hpp"

#include <array>

#include "core/module.hpp"
#include "io/ffmpeg/handles.hpp"

namespace pxcmp::io::ffmpeg {

log_capture::log_capture(input_file const& file)
    : file_{file}, router_{load_module<log_router&()>("ffmpeg_log")()} {
  router_.add(*this);
}

log_capture::~log_capture() { router_.remove(*this); }

void log_capture::record(int level, std::string_view message) {
  std::scoped_lock const lock{mutex_};
  if (!tolerated_.empty() && message.starts_with(tolerated_)) return;
  if (level <= AV_LOG_ERROR && first_error_.empty()) {
    first_error_ = message.substr(0, message.find_first_of("\r\n"));
  }
}

void log_capture::keep_exception() {
  std::scoped_lock const lock{mutex_};
  if (!exception_) exception_ = std::current_exception();
}

void log_capture::forget_errors() {
  std::scoped_lock const lock{mutex_};
  first_error_.clear();
}

void log_capture::tolerate(std::string_view message) {
  std::scoped_lock const lock{mutex_};
  tolerated_ = message;
}

bool log_capture::has_errors() const {
  std::scoped_lock const lock{mutex_};
  return !first_error_.empty();
}

void log_capture::check(int status) const {
  std::scoped_lock const lock{mutex_};
  if (exception_) std::rethrow_exception(exception_);
  if (!first_error_.empty()) file_.fail("damaged or cut short: " + first_error_);
  if (status >= 0) return;
  if (status == AVERROR_EOF) file_.fail_cut_short();
  std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
  av_strerror(status, cause.data(), cause.size());
  file_.fail(std::string{"cannot be decoded: "} + cause.data());
}

}  // namespace pxcmp::io::ffmpeg
