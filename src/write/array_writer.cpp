#include "write/array_writer.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "io/arrays/npy_header.hpp"
#include "io/arrays/raw_layout.hpp"
#include "io/parts/unpack.hpp"
#include "pxcmp/error.hpp"
#include "write/interleave.hpp"

namespace pxcmp::write {
namespace {

bool has_same_samples(pixel_layout const& a, pixel_layout const& b) {
  auto const is_alike = [&](channel_layout const& one, channel_layout const& other) {
    auto const& plane = a.planes[one.plane];
    auto const& other_plane = b.planes[other.plane];
    return one.type == other.type && one.max == other.max &&
           one.padding_bits == other.padding_bits && plane.shift_x == other_plane.shift_x &&
           plane.shift_y == other_plane.shift_y;
  };
  return has_yuv_samples(a.model) == has_yuv_samples(b.model) &&
         std::ranges::equal(a.channels, b.channels, is_alike);
}

}  // namespace

void write_npy(whole_file& file, frame const& image) {
  auto const format = array_format(image.header.layout);
  auto const [width, height] = image.header.size;
  std::vector<std::int64_t> shape{height, width};
  if (format.channels > 1) shape.push_back(format.channels);
  file.write(io::npy_header_for(format.sample, shape));
  file.write(array_of(image));
}

void check_dump_holds(std::string const& name, frame_header const& header, std::string_view raw) {
  auto const stored = io::parse_raw_layout(raw).frame;
  if (stored.unpack || stored.type.stored_as != io::stored_type::kind::plain ||
      stored.header.size != header.size || !has_same_samples(stored.header.layout, header.layout)) {
    throw file_error{
        name, fmt::format("cannot write {}x{} of {} as --raw {}; use .npy", header.size.width,
                          header.size.height, describe(header.layout), raw)};
  }
}

void write_dump(whole_file& file, frame const& image, std::string_view raw) {
  check_dump_holds(file.name(), image.header, raw);
  auto const [stored, offset] = io::parse_raw_layout(raw);
  auto const [width, height] = image.header.size;
  std::vector<std::byte> bytes(offset + stored.bytes);
  strip rows{0, height};
  for (auto const& plane : stored.planes) {
    rows.planes.push_back({&bytes[offset + plane.offset], plane.pitch});
  }
  auto const& layout = stored.header.layout;
  copy_samples(image, {stored.header, stored.in_layout(rows)});
  auto const sample_bytes = size_of(layout.channels.front().type);
  for (std::size_t i = 0; stored.type.is_big_endian && i < stored.planes.size(); ++i) {
    auto const& plane = stored.planes[i];
    for (std::int64_t y = 0; y < plane.rows(0, height); ++y) {
      auto* const row =
          reinterpret_cast<std::uint8_t*>(&bytes[offset + plane.offset + y * plane.pitch]);
      io::swap_bytes(row, sample_bytes, plane.row_bytes(width) / sample_bytes, row);
    }
  }
  file.write(bytes);
}

}  // namespace pxcmp::write
