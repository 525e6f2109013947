#include "io/tiff/page_tags.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <string_view>

#include <fmt/format.h>

#include "io/parts/checksum.hpp"

namespace pxcmp::io::tiff {
namespace {

constexpr std::uint16_t gdal_metadata = 42112;
constexpr std::uint16_t gdal_no_data = 42113;

/// Null if the tag is absent.
float const* floats(tiff_file const& tiff, std::uint32_t id) {
  float* values = nullptr;
  TIFFGetField(tiff.get(), id, &values);
  return values;
}

colour_space_tags colour_space(tiff_file const& tiff) {
  colour_space_tags colour{.could_be_stated = true};
  colour.set_profile(tiff.list<std::uint32_t, std::byte>(TIFFTAG_ICCPROFILE));
  auto const* const rgb = floats(tiff, TIFFTAG_PRIMARYCHROMATICITIES);
  auto const* const white = floats(tiff, TIFFTAG_WHITEPOINT);
  if (rgb != nullptr && white != nullptr) {
    colour.end_points = {rgb[0], rgb[1], rgb[2], rgb[3], rgb[4], rgb[5], white[0], white[1]};
  }
  return colour;
}

/// H.273's number for the shares of red and blue in luma.
int matrix_of(tiff_file const& tiff) {
  struct known {
    int number;
    double red;
    double blue;
  };
  constexpr std::array<known, 5> matrices{{{6, 0.299, 0.114},
                                           {1, 0.2126, 0.0722},
                                           {9, 0.2627, 0.0593},
                                           {7, 0.212, 0.087},
                                           {4, 0.3, 0.11}}};
  auto const* const shares = floats(tiff, TIFFTAG_YCBCRCOEFFICIENTS);
  if (shares == nullptr) return matrices[0].number;
  for (auto const [number, red, blue] : matrices) {
    constexpr double rounding = 0.0015;
    if (std::abs(shares[0] - red) < rounding && std::abs(shares[2] - blue) < rounding)
      return number;
  }
  tiff.file().fail("cannot compare YCbCr TIFF whose coefficients are those of no standard");
}

/// ReferenceBlackWhite gives two codes for each colour sample. They nearly always mean video's
/// range or the whole one; how far they depart from the nearer of those is a scale.
std::vector<value_scale> read_range(tiff_file const& tiff, frame_header& header) {
  bool const is_ycbcr = tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR;
  if (is_ycbcr) header.tags.full_range = true;
  auto const* const codes = floats(tiff, TIFFTAG_REFERENCEBLACKWHITE);
  double const max = header.layout.channels[0].max;
  if (codes == nullptr || max == 0 || (!is_ycbcr && header.layout.model != colour_model::rgb)) {
    return {};
  }
  double const step = (max + 1) / 256;
  bool const is_full = codes[0] < 8 * step;
  header.tags.full_range = header.yuv.full_range = is_full;
  std::vector<value_scale> scales;
  for (int i = 0; i < 3; ++i) {
    bool const is_chroma = is_ycbcr && i > 0;
    double const black = (is_chroma ? 128 : is_full ? 0 : 16) * step;
    double const white = is_full ? max : (is_chroma ? 240 : 235) * step;
    double const span = codes[2 * i + 1] - codes[2 * i];
    double const scale = span != 0 ? (white - black) / span : 1;
    scales.push_back({scale, black - codes[2 * i] * scale});
  }
  return scales;
}

/// GDAL writes `<Item name="SCALE" sample="0" role="scale">0.5</Item>`, and the like for offsets.
void read_gdal_scales(std::string_view xml, std::size_t samples, std::vector<value_scale>& scales) {
  auto const after = [](std::string_view text, std::string_view key) {
    auto const at = text.find(key);
    return at != text.npos ? text.substr(at + key.size()) : std::string_view{};
  };
  auto const parse = [](std::string_view text, auto& value) {
    return std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{};
  };
  while (!(xml = after(xml, "<Item ")).empty()) {
    auto const item = xml.substr(0, xml.find('<'));
    auto const role = after(item, "role=\"");
    bool const is_scale = role.starts_with("scale\"");
    std::size_t sample = 0;
    double value = 0;
    if ((is_scale || role.starts_with("offset\"")) && parse(after(item, "sample=\""), sample) &&
        sample < samples && parse(after(item, ">"), value)) {
      scales.resize(samples);
      (is_scale ? scales[sample].scale : scales[sample].offset) = value;
    }
  }
}

/// What turns a DNG's samples into light. Empty for other pages.
std::string raw_levels(tiff_file const& tiff) {
  auto const black = tiff.list<std::uint16_t, float>(TIFFTAG_BLACKLEVEL);
  auto const white = tiff.list<std::uint16_t, std::uint32_t>(TIFFTAG_WHITELEVEL);
  auto const table = tiff.list<std::uint16_t, std::uint16_t>(TIFFTAG_LINEARIZATIONTABLE);
  // A level may be repeated for each filter or sample.
  auto const in_words = [](char const* name, auto levels) {
    if (levels.empty()) return std::string{};
    bool const is_one = std::ranges::count(levels, levels[0]) == std::ssize(levels);
    return fmt::format(", {} at {}", name, fmt::join(is_one ? levels.first(1) : levels, " "));
  };
  auto words = in_words("black", black) + in_words("white", white);
  if (!table.empty()) {
    checksum sum;
    sum.add({reinterpret_cast<char const*>(table.data()), table.size_bytes()});
    words += ", a table " + sum.text();
  }
  return words.erase(0, 2);
}

}  // namespace

void read_tags(tiff_file const& tiff, directory_entries const& entries,
               std::vector<std::string> const& sample_names, frame_header& header) {
  auto& tags = header.tags;
  tags.colour = colour_space(tiff);
  tags.rendering = raw_levels(tiff);
  if (header.layout.model == colour_model::yuv) header.yuv.matrix = matrix_of(tiff);
  auto const across = tiff.tag<float>(TIFFTAG_XRESOLUTION);
  auto const down = tiff.tag<float>(TIFFTAG_YRESOLUTION);
  if (across > 0 && down > 0) tags.pixel_aspect = down / across;

  auto scales = read_range(tiff, header);
  read_gdal_scales(entries.bytes(gdal_metadata), sample_names.size(), scales);
  std::map<std::string_view, value_scale> by_name;
  for (std::size_t i = 0; i < scales.size(); ++i) by_name[sample_names[i]] = scales[i];
  for (auto const& channel : header.layout.channels) {
    if (!scales.empty()) tags.scales.push_back(by_name[channel.name]);
  }

  auto const extras = tiff.list<std::uint16_t, std::uint16_t>(TIFFTAG_EXTRASAMPLES);
  if (std::count(extras.begin(), extras.end(), EXTRASAMPLE_ASSOCALPHA) != 0) {
    tags.remarks = "premultiplied alpha";
  }
  if (auto const value = no_data_value(entries); !value.empty()) {
    tags.remarks += (tags.remarks.empty() ? "no data at " : ", no data at ") + value;
  }
}

std::string no_data_value(directory_entries const& entries) {
  auto const text = entries.bytes(gdal_no_data);
  auto const start = std::min(text.find_first_not_of(' '), text.size());
  return text.substr(start, text.find_first_not_of("0123456789+-.eEnNaAiIfF", start) - start);
}

}  // namespace pxcmp::io::tiff
