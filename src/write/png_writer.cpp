#include "write/png_writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include <isa-l/crc.h>

namespace pxcmp::write {
namespace {

/// Each byte less the one above it: the filter that both writers and readers can vectorise.
constexpr std::uint8_t filter_up = 2;

std::string big_endian(std::uint64_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string header_of(extent size, pixel_format format) {
  constexpr std::array<char, 4> colour_types{0, 4, 2, 6};
  auto const depth = static_cast<char>(8 * size_of(format.sample));
  return big_endian(size.width) + big_endian(size.height) +
         std::string{depth, colour_types.at(format.channels - 1), 0, 0, 0};
}

std::span<std::byte const> bytes_of(std::string_view text) {
  return std::as_bytes(std::span{text});
}

std::uint32_t add_to_crc(std::uint32_t crc, std::span<std::byte const> bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<unsigned char const*>(bytes.data()), bytes.size());
}

}  // namespace

png_writer::png_writer(whole_file& file, extent size, pixel_format format,
                       std::span<png_tag const> tags, int threads)
    : file_{file},
      is_16_bit_{format.sample == sample_type::u16},
      row_above_(size.width * format.pixel_bytes()),
      filtered_(row_above_.size() + 1, filter_up),
      stream_{[this](auto bytes) { write_chunk("IDAT", bytes); }, threads} {
  file_.write("\x89PNG\r\n\x1a\n");
  write_chunk("IHDR", bytes_of(header_of(size, format)));
  for (auto const& tag : tags) write_chunk("tEXt", bytes_of(tag.keyword + '\0' + tag.text));
}

void png_writer::add_row(std::byte const* row) {
  auto const count = row_above_.size();
  auto const* const above = row_above_.data();
  auto* const out = filtered_.data() + 1;
  for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<std::uint8_t>(row[i]) - above[i];
  if (is_16_bit_ && std::endian::native == std::endian::little) {
    for (std::size_t i = 0; i < count; i += 2) std::swap(out[i], out[i + 1]);
  }
  std::memcpy(row_above_.data(), row, count);
  stream_.add(std::as_bytes(std::span{filtered_}));
}

void png_writer::finish() {
  stream_.finish();
  write_chunk("IEND", {});
}

void png_writer::write_chunk(std::string_view type, std::span<std::byte const> data) {
  file_.write(big_endian(data.size()).append(type));
  file_.write(data);
  file_.write(big_endian(add_to_crc(add_to_crc(0, bytes_of(type)), data)));
}

}  // namespace pxcmp::write
