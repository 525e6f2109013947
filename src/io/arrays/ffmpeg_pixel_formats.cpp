// The module that describes, and if need be unpacks, the pixel formats that are not built in.

#include <array>
#include <utility>

#include "core/module.hpp"
#include "io/arrays/raw_layout.hpp"
#include "io/ffmpeg/frames.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

namespace pxcmp::io {
namespace {

std::vector<stored_plane> planes_of(AVPixelFormat id, AVPixFmtDescriptor const& format) {
  std::array<int, 4> steps{};
  std::array<int, 4> widest_components{};
  av_image_fill_max_pixsteps(steps.data(), widest_components.data(), &format);
  int const step_bits = (format.flags & AV_PIX_FMT_FLAG_BITSTREAM) != 0 ? 1 : 8;
  auto const is_chroma = [](int number) { return number == 1 || number == 2; };
  std::vector<stored_plane> planes(av_pix_fmt_count_planes(id));
  for (int i = 0; i < std::ssize(planes); ++i) {
    planes[i].pixel_bits = steps[i] * step_bits;
    if (is_chroma(widest_components[i])) planes[i].shift_x = format.log2_chroma_w;
    if (is_chroma(i)) planes[i].shift_y = format.log2_chroma_h;
  }
  return planes;
}

frame unpacked(AVPixelFormat id, strip const& stored, std::int64_t width) {
  auto picture = ffmpeg::own(av_frame_alloc());
  picture->format = id;
  picture->width = static_cast<int>(width);
  picture->height = static_cast<int>(stored.rows);
  for (std::size_t i = 0; i < stored.planes.size(); ++i) {
    auto const [data, stride] = stored.planes[i];
    // FFmpeg counts a row's bits in an int.
    if (stride >= 1 << 28) throw usage_error{"--raw: rows in this format must be under 256 MiB"};
    picture->data[i] = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(data));
    picture->linesize[i] = static_cast<int>(stride);
  }
  auto rows = ffmpeg::to_frame(std::move(picture), input_file{"--raw", std::vector<std::byte>{}});
  rows.pixels.top = stored.top;
  return rows;
}

std::optional<stored_frame> find_pixel_format(std::string const& name) {
  auto const id = av_get_pix_fmt(name.c_str());
  auto const* const format = av_pix_fmt_desc_get(id);
  if (format == nullptr) return std::nullopt;
  if (!ffmpeg::has_plain_samples(id) || (format->flags & AV_PIX_FMT_FLAG_PAL) != 0) {
    throw usage_error{"--raw: cannot compare pixels in the format " + name +
                      "; read its samples as u8 or u16"};
  }
  stored_frame stored{.planes = planes_of(id, *format)};
  auto layout = ffmpeg::layout_in_place(id);
  if (!layout) {
    static constexpr std::array<std::byte, 64> black{};
    layout = unpacked(id, {0, 1, {4, plane_rows{black.data()}}}, 1).header.layout;
    stored.unpack = [id](strip const& rows, std::int64_t width) {
      return unpacked(id, rows, width).pixels;
    };
  }
  stored.type.read_as = layout->channels.front().type;
  stored.header.layout = std::move(*layout);
  stored.header.layout.is_array = true;
  return stored;
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::find_pixel_format)
