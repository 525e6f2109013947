#include "write/interleave.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include <fmt/core.h>

#include "core/byte_buffer.hpp"
#include "core/channel_plan.hpp"

namespace pxcmp::write {
namespace {

void read_row(channel_rows const& channel, std::int64_t y, std::vector<double>& values) {
  with_stored_type(channel.type, [&]<class Stored>(Stored) {
    for (std::int64_t x = 0; x < std::ssize(values); ++x) {
      values[x] = value_of(load<Stored>(channel.address({x, y}, 0)));
    }
  });
  with_widening<double>(channel.widen, [&](auto widened) {
    for (auto& value : values) value = widened(value);
  });
}

void write_row(channel_rows const& channel, std::int64_t y, std::vector<double> const& values) {
  auto* out = const_cast<std::byte*>(channel.address({0, y}, 0));
  with_stored_type(channel.type, [&]<class Stored>(Stored) {
    for (double const value : values) {
      auto const sample = static_cast<Stored>(value);
      std::memcpy(out, &sample, sizeof sample);
      out += channel.step;
    }
  });
}

}  // namespace

std::optional<pixel_format> plain_format(pixel_layout const& layout) {
  if (layout.model != colour_model::grey && layout.model != colour_model::rgb) return std::nullopt;
  auto const& channels = layout.channels;
  int const colours = layout.model == colour_model::rgb ? 3 : 1;
  int const count = colours + (channels.back().name == alpha_name ? 1 : 0);
  if (std::ssize(channels) != count) return std::nullopt;

  auto const widest = std::max_element(channels.begin(), channels.end(), [](auto& a, auto& b) {
                        return a.type < b.type;
                      })->type;
  // A float holds every half, and unsigned samples all widen alike. No other mixture is plain.
  bool const is_one_kind = std::all_of(channels.begin(), channels.end(), [&](auto const& channel) {
    return channel.type == widest || is_unsigned(widest) || is_float(channel.type);
  });
  if (!is_one_kind) return std::nullopt;
  return pixel_format{widest == sample_type::f16 ? sample_type::f32 : widest, count};
}

frame interleaved(frame const& image, pixel_format format) {
  auto header = image.header;
  header.layout = layout_of(format);
  if (header.layout == image.header.layout) return image;

  auto const [width, height] = header.size;
  auto pixels = blank_frame(header);

  std::vector<channel_pair> channels;
  plan_channels(image.header.layout, header.layout, false)
      .value()
      .bind(image.pixels, pixels, channels);
  std::vector<double> values(width);
  for (std::int64_t y = 0; y < height; ++y) {
    for (auto const& channel : channels) {
      read_row(channel.a, y, values);
      write_row(channel.b, y, values);
    }
  }
  return {std::move(header), std::move(pixels)};
}

std::string describe(pixel_layout const& layout) {
  auto const& first = layout.channels.front();
  auto text = is_unsigned(first.type) ? fmt::format("{}-bit ", std::bit_width(first.max))
                                      : fmt::format("{}-bit {} ", 8 * size_of(first.type),
                                                    is_float(first.type) ? "float" : "signed");
  for (auto const& channel : layout.channels) {
    bool const is_grey = layout.model == colour_model::grey && channel.name == "Y";
    text += (&channel == &first ? "" : ",") + (is_grey ? "grey" : channel.name);
  }
  return text;
}

}  // namespace pxcmp::write
