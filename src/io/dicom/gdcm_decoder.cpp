#include "io/dicom/gdcm_decoder.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmSequenceOfFragments.h>

namespace pxcmp::io::dicom {
namespace {

struct jpeg_header {
  int bits = 0;
  extent size;
  int channels = 0;
};

/// GDCM aborts where this contradicts what it was told, and fills in a stream that has no end.
std::optional<jpeg_header> read_header(std::span<std::uint8_t const> coded) {
  constexpr int start_of_scan = 0xda;
  constexpr int start_of_ls_frame = 0xf7;
  constexpr std::array<std::uint8_t, 2> end_of_image{0xff, 0xd9};
  auto const word = [&](std::size_t at) { return coded[at] << 8 | coded[at + 1]; };
  std::optional<jpeg_header> header;
  for (std::size_t at = 2; at + 10 <= coded.size() && coded[at] == 0xff;) {
    int const marker = coded[at + 1];
    if ((marker >= 0xc0 && marker <= 0xc3) || marker == start_of_ls_frame) {
      header = {coded[at + 4], {word(at + 7), word(at + 5)}, coded[at + 9]};
    } else if (marker == start_of_scan) {
      auto const scan = coded.subspan(at);
      bool const ends = std::search(scan.rbegin(), scan.rend(), end_of_image.rbegin(),
                                    end_of_image.rend()) != scan.rend();
      return ends ? header : std::nullopt;
    }
    at += marker == 0xff ? 1 : 2 + word(at + 2);
  }
  return std::nullopt;
}

}  // namespace

void decode_with_gdcm(std::span<std::uint8_t const> coded, std::string const& syntax,
                      pixel_description const& pixels, byte_buffer const& out,
                      input_file const& file) {
  auto const header = read_header(coded);
  if (!header || header->bits < 2 || header->bits > 16)
    file.fail("damaged: a frame is no whole JPEG");
  int const bytes = (header->bits + 7) / 8;
  if (header->size != pixels.size || header->channels != pixels.channels ||
      bytes > pixels.sample_bytes()) {
    file.fail("damaged: a compressed frame is not what the header describes");
  }
  if (pixels.channels % 2 == 0) file.fail("unsupported DICOM: a JPEG of 2 or 4 channels");

  gdcm::SmartPointer<gdcm::SequenceOfFragments> const fragments = new gdcm::SequenceOfFragments;
  std::string padded{coded.begin(), coded.end()};
  padded.resize((padded.size() + 1) / 2 * 2);
  gdcm::Fragment fragment;
  fragment.SetByteValue(padded.data(), static_cast<std::uint32_t>(padded.size()));
  fragments->AddFragment(fragment);
  gdcm::DataElement in{gdcm::Tag{integer_pixel_data}};
  in.SetValue(*fragments);

  gdcm::JPEGCodec jpeg;
  gdcm::JPEGLSCodec jpeg_ls;
  auto& codec = syntax.starts_with(".4.8") ? static_cast<gdcm::ImageCodec&>(jpeg_ls) : jpeg;
  using photometric = gdcm::PhotometricInterpretation;
  codec.SetNumberOfDimensions(2);
  codec.SetDimensions(std::vector<unsigned>{static_cast<unsigned>(pixels.size.width),
                                            static_cast<unsigned>(pixels.size.height), 1});
  codec.SetPhotometricInterpretation(pixels.channels == 1 ? photometric::MONOCHROME2
                                     : pixels.photometric.starts_with("YBR") ? photometric::YBR_FULL
                                                                             : photometric::RGB);
  codec.SetPixelFormat(
      gdcm::PixelFormat(pixels.channels, 8 * bytes, header->bits, header->bits - 1));
  gdcm::DataElement decoded;
  gdcm::ByteValue const* samples = nullptr;
  try {
    if (codec.Decode(in, decoded)) samples = decoded.GetByteValue();
  } catch (gdcm::Exception const&) {
    samples = nullptr;
  }
  std::size_t const count = pixels.samples();
  if (samples == nullptr || samples->GetLength() < count * bytes) {
    file.fail("damaged, or a kind of JPEG that GDCM cannot decode");
  }
  std::size_t const step = pixels.sample_bytes();
  if (step == static_cast<std::size_t>(bytes)) {
    std::memcpy(out.data(), samples->GetPointer(), out.size());
    return;
  }
  std::memset(out.data(), 0, out.size());
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(out.data() + i * step, samples->GetPointer() + i * bytes, bytes);
  }
}

}  // namespace pxcmp::io::dicom
