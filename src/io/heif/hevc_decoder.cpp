// The module that decodes the pictures in a HEIC file.

#include <type_traits>

#include "core/module.hpp"
#include "io/ffmpeg/frames.hpp"
#include "io/ffmpeg/still.hpp"
#include "io/heif/codecs.hpp"

namespace pxcmp::io::heif {
namespace {

frame decode_hevc(coded_picture const& coded, input_file const& file, int threads) {
  ffmpeg::log_capture log{file};
  ffmpeg::coded_still const still{AV_CODEC_ID_HEVC, coded.settings, coded.data, coded.size};
  return ffmpeg::to_frame(ffmpeg::decode_still(still, log, threads), file);
}
static_assert(std::is_same_v<decltype(decode_hevc), picture_decoder>);

}  // namespace
}  // namespace pxcmp::io::heif

PXCMP_MODULE_ENTRY(pxcmp::io::heif::decode_hevc)
