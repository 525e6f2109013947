#include "io/source.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "pxcmp/error.hpp"

namespace pxcmp::io {

void open_request::check_size(extent size, std::string const& name) const {
  auto const [width, height] = size;
  if (width < 1 || height < 1)
    throw file_error(name, fmt::format("{}x{} is not an image size", width, height));
  if (width > max_side || height > max_side) {
    throw file_error(name,
                     fmt::format("{}x{} has a side over the limit of {}", width, height, max_side));
  }
  if (size.pixels() > options.max_pixels) {
    throw file_error(
        name, fmt::format("{}x{} is over the limit of {} pixels; raise it with --max-pixels", width,
                          height, options.max_pixels));
  }
  announce_memory(size, 4);
}

void open_request::announce_memory(extent size, std::int64_t bytes_per_pixel) const {
  if (!options.before_frame) return;
  constexpr std::int64_t most_bytes = std::int64_t{1} << 60;  // So that sums cannot overflow.
  options.before_frame(std::min(size.pixels(), most_bytes / bytes_per_pixel) * bytes_per_pixel);
}

void open_request::check_no_second_file(std::uint64_t end, std::string_view signature) const {
  if (file->holds(end, signature)) {
    file->fail("cannot compare several files of this format in a row; stream PNG or PNM instead");
  }
}

strip read_all_rows(source& from, frame_header const& header) {
  auto const [width, height] = header.size;
  auto const storage = std::make_shared<byte_buffer>();
  auto rows = from.read_strip(*storage);
  if (rows.rows == height) {
    if (!rows.owner) rows.owner = storage;
    return rows;
  }
  auto whole = blank_frame(header);
  copy_rows(rows, whole, header.layout, width);
  while (rows.bottom() < height) {
    rows = from.read_strip(*storage);
    copy_rows(rows, whole, header.layout, width);
  }
  return whole;
}

std::optional<frame> read_frame(source& from) {
  auto header = from.next_frame();
  if (!header) return std::nullopt;
  auto pixels = read_all_rows(from, *header);
  return frame{std::move(*header), std::move(pixels)};
}

}  // namespace pxcmp::io
