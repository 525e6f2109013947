// The module that reads a still image as an OpenCV program would. Unless that is what was asked
// for, a file of which OpenCV would lose something is refused.

#include <utility>

#include <fmt/core.h>
#include <opencv2/core/version.hpp>

#include "core/module.hpp"
#include "io/colour_tags.hpp"
#include "io/opencv/imdecode.hpp"
#include "io/rows/boxes.hpp"
#include "io/rows/byte_reader.hpp"
#include "io/rows/single_frame.hpp"

namespace pxcmp::io {
namespace {

using namespace std::string_view_literals;

/// Checks the boxes round a JPEG 2000 codestream, and returns the codestream's.
box unwrap_jpeg_2000(input_file& file, std::string& colour_tags) {
  if (file.holds(0, "\xff\x4f")) return {.end = file.size()};
  auto const boxes = read_boxes(file, 0, file.size());
  auto const* const header = find_box(boxes, "jp2h");
  auto const* const codestream = find_box(boxes, "jp2c");
  if (header == nullptr || codestream == nullptr) file.fail_cut_short();
  if (find_box({boxes.begin() + (codestream - boxes.data()) + 1, boxes.end()}, "jp2c") != nullptr) {
    file.fail("cannot compare JPEG 2000 with several images");
  }
  auto const parts = read_boxes(file, header->start, header->end);
  if (find_box(parts, "pclr") != nullptr)
    file.fail("cannot compare JPEG 2000 with a palette exactly");
  if (auto const* const colour = find_box(parts, "colr");
      colour != nullptr && colour->end - colour->start >= 3) {
    constexpr int enumerated = 1;
    constexpr std::uint32_t srgb = 16;
    constexpr std::uint32_t grey = 17;
    byte_reader in{file, colour->start};
    int const method = in.byte();
    in.skip(2);
    if (method != enumerated) {
      colour_tags = icc_tag(std::as_bytes(std::span{in.text(colour->end - in.position())}));
    } else if (auto const space = in.big(4); space != srgb && space != grey) {
      file.fail("cannot compare JPEG 2000 exactly unless it is RGB or grey");
    }
  }
  return *codestream;
}

frame read_jpeg_2000(open_request const& request) {
  auto& file = *request.file;
  std::string colour_tags;
  auto const codestream = unwrap_jpeg_2000(file, colour_tags);
  if (!file.holds(codestream.end - 2, "\xff\xd9")) file.fail_cut_short();

  byte_reader in{file, codestream.start + 8};  // Inside the SIZ segment, which comes first.
  extent size{in.big(4), in.big(4)};
  size.width -= in.big(4);
  size.height -= in.big(4);
  request.check_size(size);
  // Missing packets count as empty, so the decoder would set up any size for a few bytes.
  if (size.pixels() >> 16 > static_cast<std::int64_t>(file.size())) {
    file.fail(fmt::format("claims {}x{} pixels but has only {} bytes", size.width, size.height,
                          file.size()));
  }
  in.skip(16);  // The tiles' size and offset.
  auto const components = in.big(2);
  // Each component has a sign bit and its depth less 1, then its subsampling across and down.
  auto const first = in.big(3);
  bool alike = true;
  for (std::uint32_t i = 1; i < components; ++i) alike = alike && in.big(3) == first;
  auto const bits = (first >> 16) + 1;
  if (!alike || bits > 16 || (first & 0xffff) != 0x0101) {
    file.fail(
        "cannot compare JPEG 2000 whose samples are signed, subsampled, unlike or over 16 bits");
  }
  if (components == 2 || components > 4) {
    file.fail(fmt::format("cannot compare JPEG 2000 with {} channels exactly", components));
  }

  auto image = imdecode(file.read_all().bytes(), request);
  if (image.header.layout.channels.size() != components)
    file.fail("OpenCV would drop a channel of this JPEG 2000");
  for (auto& channel : image.header.layout.channels)
    channel.max = std::min(channel.max, (1U << bits) - 1);
  image.header.colour_tags = colour_tags;
  return image;
}

/// GDCM pads pixel data that ends early.
void check_dicom_length(std::string_view bytes, input_file& file) {
  constexpr std::uint32_t undefined_length = 0xffff'ffff;
  auto const at = bytes.find("\xe0\x7f\x10\x00"sv);
  if (at == std::string_view::npos)
    file.fail("cut short, or a DICOM file with no little-endian pixel data");
  byte_reader in{file, at + 4};
  if (in.next_is("OB") || in.next_is("OW")) in.skip(4);
  auto const length = in.little(4);
  if (length != undefined_length) return require_bytes(file, in.position(), length);
  if (bytes.find("\xfe\xff\xdd\xe0\0\0\0\0"sv, at) == std::string_view::npos) file.fail_cut_short();
}

frame read_dicom(open_request const& request) {
  auto const bytes = request.file->read_all();
  check_dicom_length({reinterpret_cast<char const*>(bytes.data()), bytes.size()}, *request.file);
  auto image = imdecode(bytes.bytes(), request);
  // OpenCV leaves these in the file's order, red first.
  auto& channels = image.header.layout.channels;
  if (channels.size() >= 3) std::swap(channels[0].offset, channels[2].offset);
  return image;
}

frame read_image(open_request const& request) {
  if (request.options.reader == reader_choice::opencv) {
    return imdecode(request.file->read_all().bytes(), request);
  }
  return request.file->holds(128, "DICM") ? read_dicom(request) : read_jpeg_2000(request);
}

std::unique_ptr<source> open_with_opencv(open_request const& request) {
  return std::make_unique<single_frame>(read_image(request), "OpenCV " CV_VERSION);
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_with_opencv)
