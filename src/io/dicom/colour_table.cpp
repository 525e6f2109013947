#include "io/dicom/colour_table.hpp"

#include <algorithm>
#include <cmath>

namespace pxcmp::io::dicom {
namespace {

// Red's. Those of green, blue and alpha follow.
constexpr tag descriptor = 0x0028'1101;
constexpr tag plain_entries = 0x0028'1201;
constexpr tag segmented_entries = 0x0028'1221;

/// Each segment is a kind, a length, and then its entries or the end of its ramp.
std::vector<std::uint16_t> expand_segments(std::vector<std::uint16_t> const& codes,
                                           std::size_t count, input_file const& file) {
  std::vector<std::uint16_t> entries;
  for (std::size_t at = 0; at + 2 < codes.size() && entries.size() < count;) {
    int const kind = codes[at++];
    int const length = codes[at++];
    if (kind == 0) {
      for (int i = 0; i < length && at < codes.size(); ++i) entries.push_back(codes[at++]);
    } else if (kind == 1 && !entries.empty()) {
      double const from = entries.back();
      double const rise = codes[at++] - from;
      for (int i = 1; i <= length; ++i) entries.push_back(std::lrint(from + rise * i / length));
    } else {
      file.fail("unsupported DICOM: a palette with indirect segments");
    }
  }
  return entries;
}

struct channel_table {
  int first_index = 0;
  int bits = 16;
  std::vector<std::uint16_t> entries;
};

channel_table read_channel(data_set const& content, int channel, bool is_signed) {
  auto const stated = content.words(descriptor + channel);
  if (stated.size() != 3 || (stated[2] != 8 && stated[2] != 16)) {
    content.file->fail("damaged: the palette is not described");
  }
  std::size_t const count = stated[0] == 0 ? 1 << 16 : stated[0];
  channel_table table{is_signed ? static_cast<std::int16_t>(stated[1]) : stated[1], stated[2]};
  bool const is_plain = content.find(plain_entries + channel) != nullptr;
  tag const id = (is_plain ? plain_entries : segmented_entries) + channel;
  table.entries = content.words(id);
  // Entries of 8 bits should be bytes, but some files give each a word.
  if (is_plain ? table.entries.size() < count : table.bits == 8) {
    auto const bytes = content.bytes(id);
    if (table.bits == 8 || bytes.size() == count) table.entries.assign(bytes.begin(), bytes.end());
    table.bits = 8;
  }
  if (!is_plain) table.entries = expand_segments(table.entries, count, *content.file);
  if (table.entries.size() < count) content.file->fail("damaged: the palette is incomplete");
  table.entries.resize(count);
  if (*std::max_element(table.entries.begin(), table.entries.end()) > 255) table.bits = 16;
  return table;
}

}  // namespace

colour_table read_colour_table(data_set const& content, pixel_description const& pixels) {
  if (pixels.sample_bytes() > 2 || pixels.channels != 1) {
    content.file->fail("unsupported DICOM: a palette's index has over 16 bits or several samples");
  }
  std::vector<channel_table> tables;
  for (int c = 0; c < 3 || (c == 3 && content.find(descriptor + c) != nullptr); ++c) {
    tables.push_back(read_channel(content, c, pixels.is_signed));
  }
  bool const is_deep =
      std::any_of(tables.begin(), tables.end(), [](auto& t) { return t.bits == 16; });
  pixel_format const format{is_deep ? sample_type::u16 : sample_type::u8,
                            static_cast<int>(tables.size())};
  std::vector<std::uint8_t> colours;
  int const patterns = 1 << 8 * pixels.sample_bytes();
  for (int pattern = 0; pattern < patterns; ++pattern) {
    int const index = pixels.is_signed && pattern >= patterns / 2 ? pattern - patterns : pattern;
    for (auto const& [first_index, bits, entries] : tables) {
      int const last = static_cast<int>(entries.size()) - 1;
      int const value = entries[std::clamp(index - first_index, 0, last)];
      colours.push_back(value & 0xff);
      if (is_deep) colours.push_back(bits == 16 ? value >> 8 : value);
    }
  }
  return {format, {colours, static_cast<int>(format.pixel_bytes())}};
}

}  // namespace pxcmp::io::dicom
