#include "io/video/checks/container_check.hpp"

#include <string>
#include <utility>

namespace pxcmp::io::video {

void container_check::add(AVPacket& packet) {
  if ((packet.flags & AV_PKT_FLAG_CORRUPT) == 0) return;
  if (container().pb->eof_reached != 0) file().fail_cut_short();
  if (is_video(packet)) fail_damaged("part of a frame is lost");
}

void container_check::fail_damaged(std::string_view what) const {
  file().fail(std::string{"damaged: "}.append(what));
}

void container_check::fail_second_file() const {
  file().fail("cannot compare several video files in a row");
}

void element_walk::add(AVPacket& packet) {
  if (packet.pos >= 0) walk_to(packet.pos);
  container_check::add(packet);
}

void element_walk::explain_failure() {
  if (demuxer_position() > 0) walk_to(demuxer_position() - 1);
}

void element_walk::finish() {
  walk_to(nowhere - 1);
  if (next_ != nowhere && next_ > file().size()) file().fail_cut_short();
}

void element_walk::walk_to(std::uint64_t offset) {
  while (next_ <= offset) {
    in_.seek(next_);
    if (next_ > INT64_MAX / 2 || in_.peek() < 0) return;
    next_ = step(in_);
  }
}

std::unique_ptr<container_check> make_check(container const& kind, checked_video subject) {
  constexpr std::pair<std::string_view, check_factory*> checks[] = {
      {"mov", check_mp4},
      {"matroska", check_matroska},
      {"mpegts", check_transport_stream},
      {"avi", check_avi},
      {"asf", check_asf},
      {"flv", check_flv},
      {"ivf", check_ivf},
      {"mxf", check_mxf},
      {"nut", check_nut},
      {"ogg", check_ogg},
      {"yuv4mpegpipe", check_row_of_frames},
      {"dv", check_row_of_frames}};
  for (auto const& [demuxer, make] : checks) {
    if (demuxer == kind.demuxer) return make(subject);
  }
  return std::make_unique<container_check>(subject);
}

}  // namespace pxcmp::io::video
