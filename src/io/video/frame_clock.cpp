#include "io/video/frame_clock.hpp"

namespace pxcmp::io::video {

void frame_clock::add(AVPacket const& packet) {
  if (has_slots_) free_slots_.push_back(packet.dts);
}

std::int64_t frame_clock::stamp_of(AVFrame const& picture, int delay) {
  auto stamp = free_slots_.empty() ? picture.best_effort_timestamp : take_slot(picture, delay);
  if (latest_ != AV_NOPTS_VALUE) {
    if (stamp == AV_NOPTS_VALUE) stamp = av_sat_add64(latest_, interval_);
    interval_ = av_sat_sub64(stamp, latest_);
  }
  return latest_ = stamp;
}

std::int64_t frame_clock::take_slot(AVFrame const& picture, int delay) {
  // `pkt_dts` is the slot of the packet that released the frame. Any slots more than `delay` before
  // it held packets that gave no frame.
  while (std::ssize(free_slots_) > delay + 1 && free_slots_[delay + 1] <= picture.pkt_dts) {
    free_slots_.pop_front();
  }
  auto const slot = free_slots_.front();
  free_slots_.pop_front();
  return slot;
}

}  // namespace pxcmp::io::video
