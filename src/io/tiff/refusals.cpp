#include "io/tiff/refusals.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include <fmt/core.h>

#include "io/parts/byte_reader.hpp"

namespace pxcmp::io::tiff {
namespace {

/// ImageJ, past 4 GB, and tifffile, if asked, store a stack's later images with no directories.
bool hides_a_stack(tiff_file const& tiff) {
  char const* text = "";
  TIFFGetField(tiff.get(), TIFFTAG_IMAGEDESCRIPTION, &text);
  std::string_view const description{text};
  constexpr std::string_view count_key = "\nimages=";
  std::uint64_t images = description.find("\"truncated\": true") != description.npos ? 2 : 1;
  if (auto const at = description.find(count_key); at != description.npos) {
    images = std::strtoull(text + at + count_key.size(), nullptr, 10);
  }
  if (images < 2) return false;
  // One image saved from a stack may keep the description, but lacks the data.
  auto const bytes = TIFFVStripSize64(tiff.get(), tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH));
  return (tiff.file().size() - TIFFGetStrileOffset(tiff.get(), 0)) / images >= bytes;
}

/// Photoshop keeps a document's layers in one tag, beside the flattened picture.
bool has_photoshop_layers(directory_entries const& entries) {
  // The keys for 8, 16 and 32 bits, and the same in little-endian order.
  constexpr std::array keys{"8BIMLayr", "8BIMLr16", "8BIMLr32", "MIB8ryaL", "MIB861rL", "MIB823rL"};
  auto const blocks = entries.bytes(TIFFTAG_IMAGESOURCEDATA);
  return std::any_of(keys.begin(), keys.end(),
                     [&](auto key) { return blocks.find(key) != blocks.npos; });
}

/// Whether the first strip or tile has the frame header of lossless JPEG, as most DNG files do.
bool is_lossless_jpeg(tiff_file const& tiff) {
  constexpr unsigned start_of_image = 0xffd8;
  constexpr unsigned lossless_frame = 0xffc3;
  constexpr unsigned start_of_scan = 0xffda;
  byte_reader in{tiff.file(), TIFFGetStrileOffset(tiff.get(), 0)};
  auto const end = in.position() + TIFFGetStrileByteCount(tiff.get(), 0);
  if (in.position() + 2 > end || in.big(2) != start_of_image) return false;
  while (in.position() + 4 <= end) {
    auto const marker = in.big(2);
    if (marker == lossless_frame) return true;
    if (marker == start_of_scan || marker >> 8 != 0xff) break;
    in.skip(std::max(in.big(2), 2U) - 2);
  }
  return false;
}

}  // namespace

void refuse_hidden_pictures(tiff_file const& tiff, directory_entries const& entries,
                            bool is_alone) {
  constexpr std::uint16_t metamorph_planes = 33629;
  if (is_alone && (hides_a_stack(tiff) || entries.count(metamorph_planes) > 1)) {
    tiff.file().fail("cannot compare a TIFF stack whose later images have no directories");
  }
  if (has_photoshop_layers(entries)) {
    tiff.file().fail("cannot compare the Photoshop layers in a TIFF; save it as PSD, or flattened");
  }
}

void refuse_unknown_coding(tiff_file const& tiff) {
  auto const& file = tiff.file();
  auto const compression = tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION);
  auto const bits = tiff.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  if (compression == COMPRESSION_JPEG || compression == COMPRESSION_OJPEG) {
    if (is_lossless_jpeg(tiff)) file.fail("cannot read TIFF or DNG that holds lossless JPEG");
    if (bits != 8) file.fail(fmt::format("cannot read TIFF that holds {}-bit JPEG", bits));
  }
  auto const predictor = tiff.predictor();
  bool const is_whole_word = bits == 8 || bits == 16 || bits == 32 || bits == 64;
  if (predictor > PREDICTOR_FLOATINGPOINT ||
      (predictor == PREDICTOR_HORIZONTAL && !is_whole_word)) {
    file.fail(fmt::format("cannot read TIFF with predictor {} on {}-bit samples", predictor, bits));
  }
}

}  // namespace pxcmp::io::tiff
