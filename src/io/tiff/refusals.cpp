#include "io/tiff/refusals.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include <fmt/core.h>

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
  if (tiff.holds_lossless_jpeg()) {
    if (compression == COMPRESSION_OJPEG || bits > 16 ||
        tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
      file.fail(
          "cannot read TIFF that holds lossless JPEG in the old style, as YCbCr or over 16 bits");
    }
  } else if ((compression == COMPRESSION_JPEG || compression == COMPRESSION_OJPEG) && bits != 8) {
    file.fail(fmt::format("cannot read TIFF that holds {}-bit JPEG", bits));
  }
  auto const predictor = tiff.predictor();
  bool const is_whole_word = bits == 8 || bits == 16 || bits == 32 || bits == 64;
  if (predictor > PREDICTOR_FLOATINGPOINT ||
      (predictor == PREDICTOR_HORIZONTAL && !is_whole_word)) {
    file.fail(fmt::format("cannot read TIFF with predictor {} on {}-bit samples", predictor, bits));
  }
}

}  // namespace pxcmp::io::tiff
