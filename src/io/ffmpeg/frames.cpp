#include "io/ffmpeg/frames.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

#include "core/byte_buffer.hpp"

namespace pxcmp::io::ffmpeg {
namespace {

static_assert(std::endian::native == std::endian::little);

using descriptor = AVPixFmtDescriptor;

bool has(descriptor const& format, std::uint64_t flags) { return (format.flags & flags) != 0; }

colour_model model_of(descriptor const& format) {
  if (std::string_view{format.name}.starts_with("xyz")) return colour_model::other;
  if (has(format, AV_PIX_FMT_FLAG_RGB)) return colour_model::rgb;
  return format.nb_components < 3 ? colour_model::grey : colour_model::yuv;
}

/// Component number `index`, with everything but its place.
channel_layout channel_of(descriptor const& format, int index) {
  constexpr std::array names{"YA", "RGBA", "YUVA", "XYZA"};  // In `colour_model`'s order.
  channel_layout channel{.name = {names[static_cast<int>(model_of(format))][index]}};
  int const depth = format.comp[index].depth;
  if (has(format, AV_PIX_FMT_FLAG_FLOAT)) {
    channel.type = depth == 16 ? sample_type::f16 : sample_type::f32;
    channel.max = 0;
  } else {
    channel.type = depth <= 8 ? sample_type::u8 : depth <= 16 ? sample_type::u16 : sample_type::u32;
    channel.max = 0xffff'ffffU >> (32 - depth);
  }
  return channel;
}

plane_layout plane_of(descriptor const& format, int index, int pixel_bytes) {
  if (model_of(format) != colour_model::yuv || index == 0 || index == 3) return {pixel_bytes};
  return {pixel_bytes, format.log2_chroma_w, format.log2_chroma_h};
}

/// Whether a component has its bytes to itself.
bool is_whole_sample(descriptor const& format, int index, int bytes) {
  auto const& own = format.comp[index];
  if (own.shift != 0 && own.shift + own.depth != 8 * bytes) return false;
  if (own.depth < 8 || own.offset < 0 || own.offset + bytes > own.step) return false;
  return std::none_of(format.comp, format.comp + format.nb_components, [&](auto const& other) {
    return &other != &own && other.plane == own.plane &&
           std::abs(other.offset - own.offset) < bytes;
  });
}

void expand_palette(AVFrame const& picture, frame& result) {
  result.header.layout = layout_of({sample_type::u8, 4, channel_order::bgr});
  result.pixels = blank_frame(result.header);
  auto* out = const_cast<std::byte*>(result.pixels.planes[0].data);
  for (std::ptrdiff_t y = 0; y < picture.height; ++y) {
    auto const* const indices = picture.data[0] + y * picture.linesize[0];
    for (int x = 0; x < picture.width; ++x, out += 4) {
      std::memcpy(out, picture.data[1] + 4 * indices[x], 4);
    }
  }
}

template <class Sample>
void narrow(std::span<std::uint32_t const> values, std::uint32_t flip, std::byte const* row) {
  std::transform(values.begin(), values.end(),
                 reinterpret_cast<Sample*>(const_cast<std::byte*>(row)),
                 [flip](std::uint32_t value) { return static_cast<Sample>(value ^ flip); });
}

/// Gives each component a plane of its own.
void unpack(AVFrame const& picture, descriptor const& format, frame& result) {
  auto& layout = result.header.layout;
  layout.model = model_of(format);
  for (int i = 0; i < format.nb_components; ++i) {
    auto& channel = layout.channels.emplace_back(channel_of(format, i));
    channel.plane = i;
    layout.planes.push_back(plane_of(format, i, size_of(channel.type)));
  }
  result.pixels = blank_frame(result.header);
  std::uint32_t const flip = picture.format == AV_PIX_FMT_MONOWHITE ? 1 : 0;
  std::array<std::uint8_t const*, 4> data{};
  std::copy_n(picture.data, data.size(), data.begin());
  for (int i = 0; i < format.nb_components; ++i) {
    auto const& plane = layout.planes[i];
    auto const [start, stride] = result.pixels.planes[i];
    std::vector<std::uint32_t> values(stride / plane.pixel_bytes);
    auto* const store = plane.pixel_bytes == 1   ? narrow<std::uint8_t>
                        : plane.pixel_bytes == 2 ? narrow<std::uint16_t>
                                                 : narrow<std::uint32_t>;
    for (int y = 0; y < plane.rows(0, picture.height); ++y) {
      av_read_image_line2(values.data(), data.data(), picture.linesize, &format, 0, y, i,
                          static_cast<int>(values.size()), 0, sizeof(values[0]));
      store(values, flip, start + y * stride);
    }
  }
}

}  // namespace

bool has_plain_samples(AVPixelFormat format_id) {
  auto const* const format = av_pix_fmt_desc_get(format_id);
  return format != nullptr && format_id != AV_PIX_FMT_UYYVYY411 &&
         !has(*format, AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_HWACCEL);
}

std::optional<pixel_layout> layout_in_place(AVPixelFormat format_id) {
  auto const* const format = av_pix_fmt_desc_get(format_id);
  constexpr auto packed = AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM;
  if (!has_plain_samples(format_id) || has(*format, packed)) return std::nullopt;
  pixel_layout layout{.model = model_of(*format)};
  layout.planes.resize(av_pix_fmt_count_planes(format_id));
  for (int i = 0; i < format->nb_components; ++i) {
    auto const& component = format->comp[i];
    auto channel = channel_of(*format, i);
    if (!is_whole_sample(*format, i, size_of(channel.type))) return std::nullopt;
    auto const plane = plane_of(*format, i, component.step);
    bool const chroma_among_luma = plane.shift_x != 0 && component.plane == 0;
    if (chroma_among_luma) layout.planes.resize(2);
    channel.plane = chroma_among_luma ? 1 : component.plane;
    channel.offset = component.offset;
    channel.padding_bits = static_cast<std::uint8_t>(component.shift);
    layout.planes[channel.plane] = plane;
    layout.channels.push_back(std::move(channel));
  }
  return layout;
}

frame to_frame(handle<AVFrame> picture, input_file const& file) {
  auto const format_id = static_cast<AVPixelFormat>(picture->format);
  auto const* const format = av_pix_fmt_desc_get(format_id);
  if (!has_plain_samples(format_id)) {
    file.fail(std::string{"cannot compare pixels in the format "} +
              (format != nullptr ? format->name : "none"));
  }
  frame result{{.size = {picture->width, picture->height}}, {.rows = picture->height}};
  result.header.yuv = {picture->colorspace, picture->color_range == AVCOL_RANGE_JPEG ||
                                                std::string_view{format->name}.starts_with("yuvj")};
  if (auto layout = layout_in_place(format_id)) {
    bool const one_block = av_pix_fmt_count_planes(format_id) == 1;
    for (std::size_t i = 0; i < layout->planes.size(); ++i) {
      auto const block = one_block ? 0 : i;
      result.pixels.planes.push_back(
          {reinterpret_cast<std::byte const*>(picture->data[block]), picture->linesize[block]});
    }
    result.header.layout = std::move(*layout);
    result.pixels.owner = std::move(picture);
  } else if (has(*format, AV_PIX_FMT_FLAG_PAL)) {
    expand_palette(*picture, result);
  } else {
    unpack(*picture, *format, result);
  }
  return result;
}

}  // namespace pxcmp::io::ffmpeg
