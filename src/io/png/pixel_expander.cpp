#include "io/png/pixel_expander.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "io/parts/unpack.hpp"

namespace pxcmp::io::png {
namespace {

template <class Sample, int Colours>
void add_alpha(metadata const& image, std::uint8_t const* in, std::int64_t width,
               std::uint8_t* out) {
  using colour = std::array<Sample, Colours>;
  colour key{};
  std::copy_n(image.transparent_colour.begin(), Colours, key.begin());
  auto const opaque = static_cast<Sample>((1 << image.depth) - 1);
  Sample const keyed = image.has_transparency ? 0 : opaque;
  for (std::int64_t x = 0; x < width; ++x, in += sizeof key, out += sizeof key + sizeof opaque) {
    Sample const alpha = std::memcmp(in, key.data(), sizeof key) == 0 ? keyed : opaque;
    std::memcpy(out, in, sizeof key);
    std::memcpy(out + sizeof key, &alpha, sizeof alpha);
  }
}

template <int PixelBytes>
void copy_colours(metadata const& image, std::uint8_t const* indices, std::int64_t width,
                  std::uint8_t* out) {
#pragma GCC unroll 8
  for (std::int64_t x = 0; x < width; ++x) {
    std::memcpy(out + x * PixelBytes, image.palette[indices[x]].data(), 4);
  }
}

}  // namespace

pixel_expander::pixel_expander(metadata const& image, bool needs_alpha)
    : image_{&image},
      adds_alpha_{(needs_alpha || image.has_transparency) && image.stored_channels() % 2 == 1} {
  int const stored = image.colour == colour_type::palette ? 3 : image.stored_channels();
  layout_ = layout_of(
      {image.depth == 16 ? sample_type::u16 : sample_type::u8, stored + (adds_alpha_ ? 1 : 0)});
  if (image.colour == colour_type::grey) {
    for (auto& channel : layout_.channels) channel.max = (1U << image.depth) - 1;
  }
}

bool pixel_expander::is_identity() const {
  return image_->depth >= 8 && image_->colour != colour_type::palette && !adds_alpha_;
}

bool pixel_expander::expand(std::uint8_t const* stored, std::int64_t width, std::uint8_t* out) {
  auto const depth = image_->depth;
  bool const has_palette = image_->colour == colour_type::palette;
  if (depth < 8) {
    auto* const samples = has_palette || adds_alpha_
                              ? reinterpret_cast<std::uint8_t*>(unpacked_.reset(width).data())
                              : out;
    unpack_bits(stored, depth, width, samples);
    stored = samples;
  }
  if (has_palette) return look_up(stored, width, out);
  if (adds_alpha_) {
    bool const grey = image_->colour == colour_type::grey;
    auto* const add = depth == 16
                          ? (grey ? add_alpha<std::uint16_t, 1> : add_alpha<std::uint16_t, 3>)
                          : (grey ? add_alpha<std::uint8_t, 1> : add_alpha<std::uint8_t, 3>);
    add(*image_, stored, width, out);
  }
  return true;
}

bool pixel_expander::look_up(std::uint8_t const* indices, std::int64_t width,
                             std::uint8_t* out) const {
  (adds_alpha_ ? copy_colours<4> : copy_colours<3>)(*image_, indices, width, out);
  if (image_->palette_size >= 1 << image_->depth) return true;
  std::uint8_t largest = 0;
  for (std::int64_t x = 0; x < width; ++x) largest = std::max(largest, indices[x]);
  return largest < image_->palette_size;
}

}  // namespace pxcmp::io::png
