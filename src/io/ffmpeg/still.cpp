#include "io/ffmpeg/still.hpp"

#include <algorithm>
#include <climits>

#include "io/ffmpeg/decoder.hpp"

namespace pxcmp::io::ffmpeg {

handle<AVFrame> decode_still(coded_still const& still, input_file const& file, int threads) {
  constexpr std::int64_t block = 128;  // Codecs round a picture up to whole blocks.
  if (still.packet.empty()) file.fail("an image has no data");
  if (std::max(still.packet.size(), still.extradata.size()) > INT_MAX / 2) {
    file.fail("FFmpeg decodes at most 1 GiB at once");
  }
  AVCodecParameters stream{};
  stream.codec_type = AVMEDIA_TYPE_VIDEO;
  stream.codec_id = still.codec;
  stream.format = AV_PIX_FMT_NONE;
  stream.color_primaries = AVCOL_PRI_UNSPECIFIED;
  stream.color_trc = AVCOL_TRC_UNSPECIFIED;
  stream.color_space = AVCOL_SPC_UNSPECIFIED;
  stream.extradata =
      reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(still.extradata.data()));
  stream.extradata_size = static_cast<int>(still.extradata.size());
  decoder codec{stream, file};
  codec.context().thread_count = threads;
  codec.context().thread_type = FF_THREAD_SLICE;
  codec.context().max_pixels =
      std::min<std::int64_t>((still.size.width + block) * (still.size.height + block), INT_MAX);
  codec.open();

  codec.send(packet_of(still.packet).get());
  handle<AVFrame> picture;
  for (bool const draining : {false, true}) {
    if (draining) codec.send(nullptr);
    while (auto next = codec.receive()) {
      if (picture) file.fail("cannot compare an image that is coded as several pictures");
      picture = std::move(next);
    }
  }
  if (!picture) file.fail("damaged or cut short: an image decodes to nothing");
  return picture;
}

}  // namespace pxcmp::io::ffmpeg
