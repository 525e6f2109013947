#pragma once

#include <cstdint>
#include <exception>

#include "io/ffmpeg/handles.hpp"
#include "io/input_file.hpp"
#include "io/video/containers.hpp"

namespace pxcmp::io::video {

using ffmpeg::handle;

/// The packets of one file or pipe. FFmpeg sees its bytes alone: no name, and no way to open more.
class demuxer {
 public:
  /// Finds the container from the content, and its streams.
  /// `file` must outlive this object. Several demuxers may share a seekable file.
  /// @throws file_error for video in a container that is not listed; otherwise unknown_format.
  explicit demuxer(input_file& file);
  demuxer(demuxer const&) = delete;
  demuxer& operator=(demuxer const&) = delete;

  [[nodiscard]] AVFormatContext& context() const { return *format_; }
  [[nodiscard]] container const& kind() const { return *kind_; }

  /// Replaces `packet` with the next of any stream. Returns false at a clean end.
  /// A pipe's bytes from `still_needed` on are kept.
  [[nodiscard]] bool read(AVPacket& packet, std::uint64_t still_needed);

 private:
  static int read_bytes(void* opaque, std::uint8_t* out, int size);
  static std::int64_t seek(void* opaque, std::int64_t offset, int whence);
  [[nodiscard]] AVInputFormat const* probe();
  void find_late_streams();
  void check(int status, char const* part) const;

  input_file& file_;
  container const* kind_ = nullptr;
  std::int64_t position_ = 0;
  /// How far back a pipe is kept, unless its bytes from `still_needed_` on reach further.
  std::int64_t pipe_memory_;
  std::int64_t still_needed_ = 0;
  /// Thrown while reading, and kept since it cannot pass through FFmpeg.
  std::exception_ptr failure_;
  handle<AVIOContext> io_;
  handle<AVFormatContext> format_;
};

}  // namespace pxcmp::io::video
