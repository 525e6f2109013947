#include "io/ffmpeg/failure.hpp"

#include <cerrno>
#include <mutex>

#include <fmt/core.h>

#include "io/ffmpeg/handles.hpp"

namespace pxcmp::io::ffmpeg {

void silence_log() {
  static std::once_flag once;
  std::call_once(once, av_log_set_callback, drop_message);
}

void fail(input_file const& file, int status, std::string_view part) {
  if (status == AVERROR_EOF) file.fail_cut_short();
  if (status == AVERROR(ENOMEM)) file.fail(fmt::format("out of memory for {}", part));
  if (status == AVERROR_PATCHWELCOME || status == AVERROR(ENOSYS)) {
    file.fail(fmt::format("unsupported: {} uses a feature that FFmpeg lacks", part));
  }
  file.fail(fmt::format("damaged: {} cannot be decoded", part));
}

}  // namespace pxcmp::io::ffmpeg
