// What a video says about how it is to be shown.
#pragma once

#include "io/video/packet_reader.hpp"

namespace pxcmp::io::video {

/// Those of the container, which hold for every frame.
[[nodiscard]] frame_tags container_tags(packet_reader const& packets);

/// Gives `header` the tags of `picture`, and those of its container where it has none.
void set_tags(frame_header& header, AVFrame const& picture, frame_tags const& container,
              AVCodecParameters const& coded);

/// As the first picture or else the container states it. To be asked before any packet is taken.
[[nodiscard]] display_turn turn_of(packet_reader& packets);

}  // namespace pxcmp::io::video
