#include "write/image_writer.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "core/file_extension.hpp"
#include "core/module.hpp"
#include "pxcmp/error.hpp"
#include "write/interleave.hpp"
#include "write/opencv_writer.hpp"
#include "write/png_writer.hpp"

namespace pxcmp::write {
namespace {

/// What a format holds exactly, as it is written here.
struct file_format {
  std::string_view extension;
  std::vector<sample_type> samples;
  std::vector<int> channels;
  std::int64_t longest_side = max_side;
};

std::vector<file_format> const& file_formats() {
  using enum sample_type;
  // OpenCV does not mark a TIFF's fourth channel as alpha, writes BMP's as padding, and lets WebP
  // drop the colour under transparent pixels.
  static std::vector<file_format> const formats{
      {"png", {u8, u16}, {1, 2, 3, 4}},
      {"tif", {u8, u16, f32}, {1, 3}},
      {"tif", {i8, i16, i32, f64}, {1}},
      {"exr", {f32}, {1, 3, 4}},
      {"pfm", {f32}, {1, 3}},
      {"pgm", {u8, u16}, {1}},
      {"ppm", {u8, u16}, {3}},
      {"pnm", {u8, u16}, {1, 3}},
      {"bmp", {u8}, {1, 3}},
      {"webp", {u8}, {3}, 16383},
  };
  return formats;
}

/// The pixels to hand to the encoder of `file`; nothing if it cannot hold such a frame.
std::optional<pixel_format> stored_format(file_format const& file, frame_header const& header) {
  auto const plain = plain_format(header.layout);
  if (!plain || header.origin != point{} ||
      std::max(header.size.width, header.size.height) > file.longest_side ||
      std::count(file.samples.begin(), file.samples.end(), plain->sample) == 0) {
    return std::nullopt;
  }
  // Grey may be stored as colour.
  for (int const channels : {plain->channels, plain->channels + 2}) {
    if (std::count(file.channels.begin(), file.channels.end(), channels) > 0) {
      return pixel_format{plain->sample, channels};
    }
  }
  return std::nullopt;
}

pixel_format format_to_store(std::string const& name, frame_header const& header) {
  auto extension = extension_of(name);
  if (extension == "tiff") extension = "tif";
  std::string others;
  for (auto const& file : file_formats()) {
    auto const stored = stored_format(file, header);
    if (stored && file.extension == extension) return *stored;
    if (stored) others += fmt::format("{}.{}", others.empty() ? "" : ", ", file.extension);
  }
  auto const content =
      describe(header.layout) + (header.origin == point{} ? "" : " with a data window");
  if (others.empty()) {
    throw file_error{name, fmt::format("no format that pxcmp writes holds {} exactly", content)};
  }
  throw file_error{name, fmt::format("cannot hold {} exactly; use {}", content, others)};
}

}  // namespace

void check_holds(std::string const& name, frame_header const& header) {
  format_to_store(name, header);
}

std::vector<unsigned char> encode_with_opencv(std::string const& name, frame const& image,
                                              pixel_format format) {
  format.order = channel_order::bgr;
  try {
    return load_module<opencv_encoder>("opencv_writer")(extension_of(name),
                                                        interleaved(image, format), format);
  } catch (error const& failure) {
    throw file_error{name, failure.what()};
  }
}

void save_image(whole_file& file, frame const& image) {
  auto const format = format_to_store(file.name(), image.header);
  if (extension_of(file.name()) == "png") {
    png_writer png{file, image.header.size, format};
    auto const plain = interleaved(image, format);
    auto const [data, stride] = plain.pixels.planes.front();
    for (std::int64_t y = 0; y < image.header.size.height; ++y) png.add_row(data + y * stride);
    png.finish();
  } else {
    auto const bytes = encode_with_opencv(file.name(), image, format);
    file.write(std::as_bytes(std::span{bytes}));
  }
  file.commit();
}

}  // namespace pxcmp::write
