#include "io/arrays/raw_layout.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include <fmt/core.h>

#include "core/module.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::io {
namespace {

/// Removes `prefix` from `text`, if that starts with it.
bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<std::int64_t> take_number(std::string_view& text) {
  std::int64_t number = 0;
  auto const [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc{} || text.front() == '-') return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

/// One of FFmpeg's common pixel formats. Loading FFmpeg would take longer than a small comparison.
struct common_format {
  /// Without the byte order.
  std::string_view name;
  /// Each plane's samples in the order of storage, with spaces between planes. 0 is padding.
  std::string_view planes;
  std::uint8_t chroma_shift_x = 0;
  std::uint8_t chroma_shift_y = 0;
  /// 32 means floats. If it is 0, a depth may follow the name, and is otherwise 8.
  int depth = 8;
  /// A sample's bits are the high ones of its 16.
  bool is_shifted = false;
};

constexpr common_format common_formats[] = {
    {"gray", "Y", 0, 0, 0},
    {"grayf32", "Y", 0, 0, 32},
    {"rgb24", "RGB"},
    {"bgr24", "BGR"},
    {"rgba", "RGBA"},
    {"bgra", "BGRA"},
    {"argb", "ARGB"},
    {"abgr", "ABGR"},
    {"rgb0", "RGB0"},
    {"bgr0", "BGR0"},
    {"rgb48", "RGB", 0, 0, 16},
    {"rgba64", "RGBA", 0, 0, 16},
    {"gbrp", "G B R", 0, 0, 0},
    {"gbrpf32", "G B R", 0, 0, 32},
    {"yuv420p", "Y U V", 1, 1, 0},
    {"yuv422p", "Y U V", 1, 0, 0},
    {"yuv444p", "Y U V", 0, 0, 0},
    {"yuva420p", "Y U V A", 1, 1, 0},
    {"yuva422p", "Y U V A", 1, 0, 0},
    {"yuva444p", "Y U V A", 0, 0, 0},
    {"yuvj420p", "Y U V", 1, 1},
    {"yuvj422p", "Y U V", 1, 0},
    {"yuvj444p", "Y U V"},
    {"nv12", "Y UV", 1, 1},
    {"nv21", "Y VU", 1, 1},
    {"p010", "Y UV", 1, 1, 10, true},
    {"p016", "Y UV", 1, 1, 16},
};

stored_frame frame_in(common_format const& format, int depth) {
  auto const type = depth == 8    ? sample_type::u8
                    : depth == 32 ? sample_type::f32
                                  : sample_type::u16;
  auto const has = [&](char letter) { return format.planes.find(letter) != std::string::npos; };
  pixel_layout layout{has('R')   ? colour_model::rgb
                      : has('U') ? colour_model::yuv
                                 : colour_model::grey,
                      {{0}}};
  for (char const letter : format.planes) {
    if (letter == ' ') {
      layout.planes.push_back({0});
      continue;
    }
    auto& plane = layout.planes.back();
    if (letter == 'U' || letter == 'V')
      plane = {plane.pixel_bytes, format.chroma_shift_x, format.chroma_shift_y};
    auto const offset = std::exchange(plane.pixel_bytes, plane.pixel_bytes + size_of(type));
    if (letter == '0') continue;
    layout.channels.push_back({std::string(1, letter), type,
                               static_cast<std::int32_t>(layout.planes.size() - 1), offset,
                               is_float(type) ? 0 : (1U << depth) - 1,
                               static_cast<std::uint8_t>(format.is_shifted ? 16 - depth : 0)});
  }
  std::ranges::sort(layout.channels, {}, [](channel_layout const& channel) {
    return std::string_view{"RGBYUVA"}.find(channel.name);
  });
  return stored_as_it_is(std::move(layout), {type});
}

std::optional<stored_frame> find_common(std::string_view name) {
  for (auto const& format : common_formats) {
    auto rest = name;
    if (!take(rest, format.name)) continue;
    if (rest.empty()) return frame_in(format, format.depth == 0 ? 8 : format.depth);
    for (int const depth : {9, 10, 12, 14, 16}) {
      if (format.depth == 0 && rest == std::to_string(depth)) return frame_in(format, depth);
    }
  }
  return std::nullopt;
}

/// "f32" or "u8x3".
std::optional<stored_frame> find_numbers(std::string_view name) {
  if (name.empty() || name.front() == 'b') return std::nullopt;
  auto rest = name.substr(1);
  auto const bits = take_number(rest).value_or(0);
  auto const type = stored_type_of(name.front(), bits % 8 == 0 ? bits / 8 : 0);
  auto const channels = take(rest, "x") ? take_number(rest).value_or(0) : 1;
  if (!type || !rest.empty() || channels < 1 || channels > max_array_channels) return std::nullopt;
  return array_frame(*type, channels, false);
}

std::optional<stored_frame> find_pixel_format(std::string_view name) {
  auto const by_ffmpeg = [](std::string_view wanted) {
    return load_module<pixel_format_finder>("ffmpeg_pixel_formats")(std::string{wanted});
  };
  bool const is_big_endian = name.ends_with("be");
  bool const has_order = is_big_endian || name.ends_with("le");
  auto const bare = name.substr(0, name.size() - (has_order ? 2 : 0));
  auto found = find_numbers(bare);
  if (!found) found = find_common(bare);
  // FFmpeg takes a name with no byte order as little-endian, which is read in place.
  if (!found) found = by_ffmpeg(bare);
  if (!found || !has_order) return found;
  if (found->unpack) return by_ffmpeg(name);
  if (size_of(found->type.read_as) == 1) return std::nullopt;
  found->type.is_big_endian = is_big_endian;
  return found;
}

/// The formats in which a dump of such frames is likely to be, the likeliest first.
std::vector<std::string> likely_formats(pixel_layout const& layout) {
  auto const& first = layout.channels.front();
  if (layout.model == colour_model::yuv) {
    auto const chroma = layout.planes[layout.channels[1].plane];
    auto const depth = std::bit_width(first.max);
    return {fmt::format("yuv{}{}p{}", layout.channels.size() > 3 ? "a" : "",
                        chroma.shift_y > 0   ? 420
                        : chroma.shift_x > 0 ? 422
                                             : 444,
                        depth > 8 ? fmt::format("{}le", depth) : "")};
  }
  char const letter = first.holds_integers ? 'i' : type_letter(first.type);
  auto const own_type = fmt::format("{}{}", letter, 8 * size_of(first.type));
  auto const count = layout.channels.size();
  std::vector<std::string> names;
  for (auto const& type : std::vector<std::string>{own_type, "f32", "u8", "f16", "f64"}) {
    names.push_back(count == 1 ? type : fmt::format("{}x{}", type, count));
    if (count == 3 || count == 4) names.push_back(fmt::format("{}x{}", type, count == 3 ? 4 : 3));
  }
  if (layout.model == colour_model::rgb) names.emplace_back("yuv420p");
  return names;
}

}  // namespace

raw_layout parse_raw_layout(std::string_view const text) {
  auto const refusal = [text](std::string_view cause) {
    return usage_error{fmt::format("--raw {}: {}", text, cause)};
  };
  constexpr auto form = "write it as WxH:FORMAT[,pitch=BYTES][,offset=BYTES], such as 640x480:f32";
  auto rest = text;
  auto const width = take_number(rest);
  auto const height = take(rest, "x") ? take_number(rest) : std::nullopt;
  if (!width || !height || !take(rest, ":")) throw refusal(form);
  if (std::min(*width, *height) < 1 || std::max(*width, *height) > max_side) {
    throw refusal(fmt::format("each side must be 1 to {}", max_side));
  }
  auto const name = rest.substr(0, rest.find(','));
  rest.remove_prefix(name.size());
  std::optional<std::int64_t> pitch;
  std::optional<std::int64_t> offset;
  while (!rest.empty()) {
    auto* const value = take(rest, ",pitch=") ? &pitch : take(rest, ",offset=") ? &offset : nullptr;
    if (value == nullptr || *value) throw refusal(form);
    *value = take_number(rest);
    if (!*value) throw refusal(form);
  }

  auto frame = find_pixel_format(name);
  if (!frame) {
    throw refusal(fmt::format(
        "'{}' is neither a pixel format of FFmpeg's nor a type such as f32, f16x4 or u8x3", name));
  }
  frame->header.yuv = {colour_space_tags::unstated, name.starts_with("yuvj")};
  if (auto const fault = frame->arrange({*width, *height}, pitch)) throw refusal(*fault);
  return {std::move(*frame), offset.value_or(0)};
}

std::optional<std::string> fitting_raw_layout(frame_header const& other,
                                              std::optional<std::int64_t> frames,
                                              std::uint64_t bytes) {
  std::optional<std::string> of_other_length;
  auto const names = likely_formats(other.layout);
  for (auto const& name : names) {
    auto frame = find_numbers(name);
    if (!frame) frame = find_common(name.substr(0, name.find("le")));
    if (!frame || frame->arrange(other.size, {}) || bytes % frame->bytes != 0) continue;
    auto text = fmt::format("{}x{}:{}", other.size.width, other.size.height, name);
    if (std::cmp_equal(bytes / frame->bytes, frames.value_or(1))) return text;
    if (&name == names.data()) of_other_length = std::move(text);
  }
  return of_other_length;
}

}  // namespace pxcmp::io
