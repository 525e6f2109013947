// FFmpeg's demuxers take a cut for the end, skip what they cannot parse, and pass over or misread a
// second file after the first, and their return codes show none of that. So each container's
// structure is followed here as well, just behind the demuxer.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "io/parts/byte_reader.hpp"
#include "io/video/demuxer.hpp"

namespace pxcmp::io::video {

/// What a check looks at. All of it must outlive the check.
struct checked_video {
  input_file& file;
  AVFormatContext& container;
  AVStream& video;
};

/// Lost or unread picture data is a `file_error`. This base class finds only packets that FFmpeg
/// flags, which is all that a bare stream can show.
class container_check {
 public:
  explicit container_check(checked_video subject) : subject_{subject} {}
  virtual ~container_check() = default;

  /// Takes each packet of every stream as it is read.
  virtual void add(AVPacket& packet);

  /// Called when the demuxer has failed. It throws if it knows a better cause.
  virtual void explain_failure() {}

  /// Called when the demuxer has given its last packet.
  virtual void finish() {}

  /// The first byte that is still to be looked at, which a pipe must keep.
  [[nodiscard]] virtual std::uint64_t position() const { return UINT64_MAX; }

  /// Whether another recording starts at the video packet that was added last, and nothing shows
  /// the one before it to be whole.
  [[nodiscard]] virtual bool is_at_doubtful_join() const { return false; }

 protected:
  [[nodiscard]] input_file& file() const { return subject_.file; }
  [[nodiscard]] AVFormatContext& container() const { return subject_.container; }
  [[nodiscard]] AVStream& video() const { return subject_.video; }
  [[nodiscard]] bool is_video(AVPacket const& packet) const {
    return packet.stream_index == video().index;
  }
  /// How far the demuxer has read.
  [[nodiscard]] std::uint64_t demuxer_position() const { return avio_tell(container().pb); }

  [[noreturn]] void fail_damaged(std::string_view what) const;
  [[noreturn]] void fail_second_file() const;

 private:
  checked_video subject_;
};

/// For a container that is a row of elements, each of which says where the next one starts.
class element_walk : public container_check {
 public:
  using container_check::container_check;

  void add(AVPacket& packet) override;
  void explain_failure() override;
  void finish() override;
  [[nodiscard]] std::uint64_t position() const override { return next_; }

 protected:
  /// From `step`: the rest of the file is nothing that this container defines.
  static constexpr std::uint64_t nowhere = UINT64_MAX;

  /// Checks the element at which `in` stands, and returns where the next starts. It reads no more
  /// than the element holds, so that a live pipe is never waited for.
  [[nodiscard]] virtual std::uint64_t step(byte_reader& in) = 0;

  /// Checks the elements that start up to `offset`.
  void walk_to(std::uint64_t offset);

 private:
  byte_reader in_{file()};
  std::uint64_t next_ = 0;
};

/// To be made before the first packet is read.
[[nodiscard]] std::unique_ptr<container_check> make_check(container const& kind,
                                                          checked_video subject);

using check_factory = std::unique_ptr<container_check>(checked_video);
check_factory check_mp4, check_matroska, check_transport_stream;
check_factory check_avi, check_asf, check_flv, check_ivf, check_mxf, check_nut, check_ogg;
check_factory check_row_of_frames;

}  // namespace pxcmp::io::video
