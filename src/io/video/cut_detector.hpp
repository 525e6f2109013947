#pragma once

#include <cstdint>
#include <vector>

#include "io/ffmpeg/handles.hpp"
#include "io/input_file.hpp"

namespace pxcmp::io::video {

/// Finds the cuts that FFmpeg takes for the end of a file, by what each container says of itself.
/// Bare streams and MPEG program streams say nothing, which leaves `last_picture`.
class cut_detector {
 public:
  /// Made when `container`'s header has just been read. Both must outlive the detector.
  cut_detector(AVFormatContext& container, input_file& file);

  /// Takes each packet of every stream as it is read.
  void count(AVPacket const& packet);

  /// To be asked once the demuxer has given its last packet.
  [[nodiscard]] bool is_cut(AVStream const& video) const;

  /// Likewise: whether another MP4 or FLV file follows, which FFmpeg passes over without a word.
  [[nodiscard]] bool has_unread_file() const;

  /// Whether the packet of `video` that was counted last lay in a fragment of an MP4 file.
  [[nodiscard]] bool is_in_fragment(AVStream const& video) const;

 private:
  [[nodiscard]] bool is_in(char const* container_names) const;
  [[nodiscard]] std::int64_t packets_of(AVStream const& stream) const;
  [[nodiscard]] bool lacks_indexed_packets() const;
  [[nodiscard]] bool ends_within_fragment(AVStream const& video) const;

  AVFormatContext& container_;
  input_file& file_;
  /// The length that the header gives, or 0. It is read early, since a pipe's start is not kept.
  std::uint64_t promised_bytes_ = 0;
  /// For each stream.
  std::vector<std::int64_t> packets_;
  /// Where in the file the furthest packet ended.
  std::int64_t packets_end_ = 0;
  /// In FLV, that of its tag.
  std::int64_t last_packet_start_ = 0;
};

}  // namespace pxcmp::io::video
