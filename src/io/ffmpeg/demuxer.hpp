#pragma once

#include <cstdint>

#include "io/ffmpeg/handles.hpp"
#include "io/ffmpeg/log_capture.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io::ffmpeg {

/// The packets of one file or pipe. FFmpeg sees its bytes alone: no name, and no way to open more.
class demuxer {
 public:
  /// Finds the container from the content, and reads its header.
  /// `file` and `log` must outlive this object. Several demuxers may share a seekable file.
  /// @throws unknown_format if the content is no container, or one that is never given to FFmpeg.
  demuxer(input_file& file, log_capture& log);
  demuxer(demuxer const&) = delete;
  demuxer& operator=(demuxer const&) = delete;

  /// For calls of your own, which belong inside a `log_capture::scope`.
  [[nodiscard]] AVFormatContext& context() const { return *format_; }

  /// Replaces `packet` with the next of any stream. Returns false at a clean end.
  [[nodiscard]] bool read(AVPacket& packet);

 private:
  static int read_bytes(void* opaque, std::uint8_t* out, int size);
  static std::int64_t seek(void* opaque, std::int64_t offset, int whence);
  [[nodiscard]] AVInputFormat const* probe();

  input_file& file_;
  log_capture& log_;
  std::int64_t position_ = 0;
  std::int64_t pipe_memory_;
  handle<AVIOContext> io_;
  handle<AVFormatContext> format_;
};

}  // namespace pxcmp::io::ffmpeg
