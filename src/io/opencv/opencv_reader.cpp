// The module that reads any still image as an OpenCV program would, if that is asked for, and
// DICOM always.

#include <utility>

#include <opencv2/core/version.hpp>

#include "core/module.hpp"
#include "io/opencv/imdecode.hpp"
#include "io/parts/byte_reader.hpp"
#include "io/parts/single_frame.hpp"

namespace pxcmp::io {
namespace {

using namespace std::string_view_literals;

/// GDCM pads pixel data that ends early.
void check_dicom_length(std::string_view bytes, input_file& file) {
  constexpr std::uint32_t undefined_length = 0xffff'ffff;
  auto const at = bytes.find("\xe0\x7f\x10\x00"sv);
  if (at == std::string_view::npos) {
    file.fail("cut short, or a DICOM file with no little-endian pixel data");
  }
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

std::unique_ptr<source> open_with_opencv(open_request const& request) {
  auto const decode = [request] {
    return request.options.reader == reader_choice::opencv
               ? imdecode(request.file->read_all().bytes(), request)
               : read_dicom(request);
  };
  return std::make_unique<single_frame>(decode, "OpenCV " CV_VERSION);
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_with_opencv)
