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
  if (status == AVERROR(ENOMEM)) file.fail("out of memory");
  if (status == AVERROR_PATCHWELCOME || status == AVERROR(ENOSYS)) {
    file.fail(fmt::format("unsupported: {} uses a feature that FFmpeg lacks", part));
  }
  fail_damaged(file, fmt::format("{} cannot be decoded", part));
}

void fail_damaged(input_file const& file, std::string_view what) {
  // More than any table of a decoder. The pages are never touched.
  constexpr std::size_t spare_bytes = 64 << 20;
  handle<AVBufferRef> const spare{av_buffer_alloc(spare_bytes)};
  file.fail(spare ? fmt::format("damaged: {}", what) : "out of memory");
}

}  // namespace pxcmp::io::ffmpeg
