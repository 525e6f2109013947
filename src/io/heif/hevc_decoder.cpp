// The module that decodes the pictures in a HEIC file.

#include "io/heif/hevc_decoder.hpp"

#include <algorithm>
#include <type_traits>

#include "core/module.hpp"
#include "io/ffmpeg/frames.hpp"
#include "io/ffmpeg/still.hpp"

namespace pxcmp::io::heif {
namespace {

/// FFmpeg passes over the slices of any layer but the first, such as alpha or a second view.
void refuse_further_layers(coded_picture const& coded, input_file const& file) {
  constexpr std::size_t length_size_at = 21;
  constexpr unsigned first_type_without_slices = 32;
  if (coded.settings.size() <= length_size_at) return;
  auto const length_bytes = std::to_integer<std::size_t>(coded.settings[length_size_at]) % 4 + 1;
  for (auto rest = coded.data; rest.size() >= length_bytes + 2;) {
    std::uint64_t start =
        0;  // A unit's length, then 1 spare bit, 6 of type, 6 of layer and 3 more.
    for (auto const byte : rest.first(length_bytes + 2)) {
      start = start << 8 | std::to_integer<unsigned>(byte);
    }
    if ((start >> 9 & 63) < first_type_without_slices && (start >> 3 & 63) != 0) {
      file.fail("cannot compare an HEVC image that is coded in several layers");
    }
    rest = rest.subspan(std::min<std::uint64_t>(length_bytes + (start >> 16), rest.size()));
  }
}

frame decode_hevc(coded_picture const& coded, input_file const& file, int threads) {
  refuse_further_layers(coded, file);
  ffmpeg::coded_still const still{AV_CODEC_ID_HEVC, coded.settings, coded.data, coded.size};
  auto picture = ffmpeg::decode_still(still, file, threads);
  colour_space_tags const colour{.primaries = picture->color_primaries,
                                 .transfer = picture->color_trc};
  auto decoded = ffmpeg::to_frame(std::move(picture), file);
  decoded.header.tags = {.colour = colour};
  return decoded;
}
static_assert(std::is_same_v<decltype(decode_hevc), hevc_decoder>);

}  // namespace
}  // namespace pxcmp::io::heif

PXCMP_MODULE_ENTRY(pxcmp::io::heif::decode_hevc)
