#include "io/video/checks/frame_marks.hpp"

#include <array>
#include <cstdint>
#include <cstring>

namespace pxcmp::io::video {
namespace {

constexpr int block_side = 16;

/// Eight samples, which pure noise would match once in 2^64 blocks.
template <class Sample>
constexpr std::array<Sample, 8> mark{0xfb, 0x02, 0x9d, 0xfe, 0x37, 0x05, 0xc4, 0x61};

/// Calls `visit` with each mark's place in the first plane, until it returns true.
/// Filters along a block's edges reach 3 samples into it, so the marks lie in the middle.
template <class Sample, class Visit>
bool any_place_of(AVFrame const& picture, Visit visit) {
  constexpr int margin = 4;
  for (std::ptrdiff_t block_row = 0;; ++block_row) {
    // Odd and even rows take turns, as a field covers only one kind.
    auto const y = block_row * block_side + block_side / 2 - block_row % 2;
    if (y >= picture.height) return false;
    auto* const row = picture.data[0] + y * picture.linesize[0];
    for (int x = margin; x + std::ssize(mark<Sample>) <= picture.width; x += block_side) {
      if (visit(row + x * sizeof(Sample), mark<Sample>)) return true;
    }
  }
}

template <class Visit>
bool any_place(AVFrame const& picture, Visit visit) {
  auto const* const format = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format));
  return format->comp[0].depth > 8 ? any_place_of<std::uint16_t>(picture, visit)
                                   : any_place_of<std::uint8_t>(picture, visit);
}

bool has_marked_block(AVFrame const& picture) {
  return any_place(picture, [](std::uint8_t const* place, auto const& samples) {
    return std::memcmp(place, samples.data(), sizeof samples) == 0;
  });
}

/// H.264's decoder paints over what is missing, and if it is told not to, its threads wait for
/// whole frames. So marks are looked for as it finishes a frame's last row, and the answer is kept
/// in a byte that all copies of the frame share. From FFmpeg 6.1 on, the frame's own flags are
/// reliable.
constexpr bool watches_rows(AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 && LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 31, 100);
}

void on_rows_done(AVCodecContext* codec, AVFrame const* picture, int* /*offsets*/, int top,
                  int structure, int rows) {
  if (picture->opaque_ref == nullptr) return;
  // Fields are never painted over, so their marks can wait.
  bool const is_field = structure != AV_PICTURE_STRUCTURE_FRAME;
  if (is_field || (top + rows >= codec->height && !has_marked_block(*picture))) {
    *picture->opaque_ref->data = 1;
  }
}

}  // namespace

void prepare_for_marks(AVCodecContext& codec) {
  codec.apply_cropping = 0;
  if (codec.codec_id != AV_CODEC_ID_H264) codec.error_concealment = 0;
  if (!watches_rows(codec.codec_id)) return;
  codec.draw_horiz_band = on_rows_done;
  codec.slice_flags |= SLICE_FLAG_ALLOW_FIELD;
}

void mark_blocks(AVCodecID codec, AVFrame& picture) {
  if (watches_rows(codec)) picture.opaque_ref = av_buffer_allocz(1);
  any_place(picture, [](std::uint8_t* place, auto const& samples) {
    std::memcpy(place, samples.data(), sizeof samples);
    return false;
  });
}

bool is_incomplete(AVFrame const& picture) {
  return (picture.opaque_ref != nullptr && *picture.opaque_ref->data == 0) ||
         has_marked_block(picture);
}

}  // namespace pxcmp::io::video
