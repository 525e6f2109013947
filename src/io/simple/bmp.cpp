// Windows and OS/2 bitmaps. A stream may hold several, one after another.

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "core/file_extension.hpp"
#include "io/parts/strips.hpp"
#include "io/simple/raster.hpp"
#include "io/simple/readers.hpp"

namespace pxcmp::io {
namespace {

constexpr std::uint32_t core_header_bytes = 12;
constexpr std::uint32_t info_header_bytes = 40;
constexpr std::uint32_t v4_header_bytes = 108;
constexpr std::uint32_t v5_header_bytes = 124;

enum compression_code : std::uint8_t { none, rle8, rle4, masks, jpeg, png, alpha_masks };

struct bmp_header {
  /// Where the header proper starts, and where the file says that it ends.
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t pixels_at = 0;
  std::uint32_t header_bytes = 0;
  extent size;
  bool bottom_up = true;
  int bits = 0;
  std::uint32_t compression = none;
  std::uint32_t colours = 0;
  /// The header proper, padded with zeros: its versions mostly just add fields.
  std::array<std::uint8_t, v5_header_bytes> fields{};

  [[nodiscard]] std::uint32_t field(int offset) const {
    return load<std::uint32_t>(&fields[offset]);
  }
  [[nodiscard]] bool is_os2() const {
    return header_bytes < info_header_bytes || header_bytes == 64;
  }
};

/// Leaves `in` at the palette.
bmp_header read_info_header(byte_reader& in) {
  bmp_header header{.start = in.position()};
  auto const bytes = header.header_bytes = in.little(4);
  if (bytes < core_header_bytes || bytes > v5_header_bytes) in.file().fail("the header is damaged");
  std::copy_n(in.take(bytes - 4), bytes - 4, &header.fields[4]);
  if (bytes == core_header_bytes) {
    header.size = {header.field(4) & 0xffff, header.field(4) >> 16};
    header.bits = load<std::uint16_t>(&header.fields[10]);
    return header;
  }
  std::int64_t const height = static_cast<std::int32_t>(header.field(8));
  header.size = {static_cast<std::int32_t>(header.field(4)), std::abs(height)};
  header.bottom_up = height > 0;
  header.bits = load<std::uint16_t>(&header.fields[14]);
  header.compression = header.field(16);
  header.colours = header.field(32);
  if (bytes == info_header_bytes &&
      (header.compression == masks || header.compression == alpha_masks)) {
    std::size_t const mask_bytes = header.compression == masks ? 12 : 16;
    std::copy_n(in.take(mask_bytes), mask_bytes, &header.fields[info_header_bytes]);
  }
  return header;
}

bmp_header read_file_header(byte_reader& in) {
  auto const start = in.position();
  in.skip(2);
  auto const file_bytes = in.little(4);
  in.skip(4);
  auto const pixels_offset = in.little(4);
  auto header = read_info_header(in);
  header.end = start + file_bytes;
  header.pixels_at = start + pixels_offset;
  return header;
}

std::uint64_t palette_entry_bytes(bmp_header const& header) {
  return header.header_bytes == core_header_bytes ? 3 : 4;
}

/// A DIB lacks the file header, and has its pixels right after its palette.
bmp_header read_dib_header(byte_reader& in) {
  auto header = read_info_header(in);
  auto const colours = header.colours == 0 && header.bits <= 8 ? 1U << header.bits : header.colours;
  header.pixels_at = in.position() + colours * palette_entry_bytes(header);
  return header;
}

bool starts_dib(byte_reader const& in) {
  auto& file = in.file();
  return extension_of(file.name()) == "dib" && file.holds(in.position() + 1, {"\0\0\0", 3}) &&
         !file.holds(in.position(), {"\0", 1});
}

void check_supported(bmp_header const& header, input_file const& file) {
  auto const code = header.compression;
  int const bits = header.bits;
  if (header.is_os2() && code > rle4) file.fail("cannot read OS/2 BMP with Huffman or RLE24 data");
  if (code == jpeg || code == png) file.fail("cannot read a BMP that wraps a JPEG or PNG");
  bool const is_word = bits == 16 || bits == 32;
  bool const valid = (code == none && (is_word || bits == 24 || (bits > 0 && 8 % bits == 0))) ||
                     (code == rle8 && bits == 8) || (code == rle4 && bits == 4) ||
                     ((code == masks || code == alpha_masks) && is_word);
  if (!valid) file.fail(fmt::format("cannot read BMP of {} bits with compression {}", bits, code));
}

palette read_palette(bmp_header const& header, byte_reader& in) {
  auto const entry_bytes = palette_entry_bytes(header);
  auto count =
      std::min<std::uint64_t>((header.pixels_at - in.position()) / entry_bytes, 1 << header.bits);
  if (header.colours != 0) count = std::min<std::uint64_t>(count, header.colours);
  std::vector<std::uint8_t> rgb;
  for (std::uint64_t i = 0; i < count; ++i) {
    auto const* const bgr = in.take(entry_bytes);
    rgb.insert(rgb.end(), {bgr[2], bgr[1], bgr[0]});
  }
  return {rgb, 3};
}

std::array<std::uint32_t, 4> masks_of(bmp_header const& header, input_file& file) {
  if (header.compression != none) {
    return {header.field(40), header.field(44), header.field(48), header.field(52)};
  }
  if (header.bits == 16) return {0x7c00, 0x3e0, 0x1f, 0};
  // The fourth byte is officially unused, but many programs keep alpha there. The rest write 0.
  bool const has_alpha = uses_fourth_byte(file, header.pixels_at, header.size);
  return {0xff'0000, 0xff00, 0xff, has_alpha ? 0xff00'0000 : 0};
}

/// Red, green and blue as X, Y and Z each. Their sum is white.
std::optional<chromaticities> end_points(bmp_header const& header) {
  std::array<std::array<double, 3>, 4> colours{};
  for (int i = 0; i < 9; ++i) {
    colours[3][i % 3] += colours[i / 3][i % 3] =
        static_cast<std::int32_t>(header.field(60 + 4 * i));
  }
  chromaticities points{};
  bool are_fractions = true;
  for (int i = 0; i < 4; ++i) {
    auto const [x, y, z] = colours[i];
    if (x + y + z <= 0) return std::nullopt;
    points[2 * i] = x / (x + y + z);
    points[2 * i + 1] = y / (x + y + z);
    if (i < 3) are_fractions = are_fractions && std::abs((x + y + z) / 0x1p30 - 1) < 0.01;
  }
  // Most writers store x, y and z instead, which say nothing of white. It is taken as D65.
  if (are_fractions) std::tie(points[6], points[7]) = std::pair{0.3127, 0.3290};
  return points;
}

colour_space_tags colour_space(bmp_header const& header, input_file& file) {
  constexpr std::uint32_t calibrated = 0;
  constexpr std::uint32_t srgb = 0x7352'4742;              // "sRGB"
  constexpr std::uint32_t embedded_profile = 0x4d42'4544;  // "MBED"
  colour_space_tags colour{.could_be_stated = true};
  if (header.header_bytes < v4_header_bytes) return colour;
  auto const kind = header.field(56);
  if (kind == embedded_profile) {
    auto const offset = header.start + header.field(112);
    require_bytes(file, offset, header.field(116));
    byte_buffer const profile{header.field(116)};
    file.read_exactly(offset, profile.bytes());
    colour.set_profile(profile.bytes());
  } else if (kind == srgb) {
    colour.primaries = 1;
    colour.transfer = 13;
  } else if (kind == calibrated) {
    colour.end_points = end_points(header);
    if (header.field(100) != 0) colour.gamma = header.field(100) / 65536.0;  // That of green.
  }
  return colour;
}

/// Expands RLE4 or RLE8 to a byte for each pixel. Pixels that the codes skip get index 0.
class run_decoder {
 public:
  run_decoder(byte_reader& in, bmp_header const& header)
      : in_{in}, size_{header.size}, bits_{header.bits} {}

  /// Decodes the next row; with a null `row`, only checks and counts it.
  void operator()(std::uint8_t* row) {
    if (row != nullptr) std::fill_n(row, size_.width, 0);
    for (++row_; y_ < row_ && !ended_;) read_code(row);
    // The last row's end is followed by the bitmap's.
    while (row_ == size_.height && !ended_) read_code(nullptr);
  }

  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] std::int64_t stored_pixels() const { return stored_pixels_; }

 private:
  void read_code(std::uint8_t* row) {
    enum escape : std::uint8_t { end_of_row, end_of_bitmap, jump };
    int const count = in_.byte();
    std::uint8_t const value = in_.byte();
    if (count > 0) {
      put(row, count, &value, 0);
    } else if (value == end_of_row) {
      x_ = 0;
      ++y_;
    } else if (value == end_of_bitmap) {
      ended_ = true;
    } else if (value == jump) {
      x_ += in_.byte();
      y_ += in_.byte();
    } else {
      put(row, value, in_.take((value * bits_ + 15) / 16 * 2), 1);
    }
  }

  /// Writes `count` pixels from bytes that lie `step` apart.
  void put(std::uint8_t* row, int count, std::uint8_t const* bytes, int step) {
    // Some writers encode a row's padding too.
    auto const padded_width = (size_.width * bits_ + 31) / 32 * 32 / bits_;
    if (y_ >= size_.height || x_ + count > padded_width) in_.file().fail("a run leaves the image");
    auto const visible = row != nullptr ? std::min<std::int64_t>(count, size_.width - x_) : 0;
    for (std::int64_t i = 0; i < visible; ++i) {
      row[x_ + i] = bits_ == 8 ? bytes[i * step] : bytes[i / 2 * step] >> (i % 2 == 0 ? 4 : 0) & 15;
    }
    x_ += count;
    stored_pixels_ += count;
  }

  byte_reader& in_;
  extent size_;
  int bits_;
  std::int64_t row_ = 0;
  std::int64_t x_ = 0;
  std::int64_t y_ = 0;
  std::int64_t stored_pixels_ = 0;
  bool ended_ = false;
};

void check_runs(bmp_header const& header, input_file& file) {
  byte_reader in{file, header.pixels_at};
  run_decoder runs{in, header};
  while (!runs.ended() && runs.stored_pixels() < header.size.pixels() / 2) runs(nullptr);
  check_coverage(file, header.size, runs.stored_pixels());
}

std::optional<raster> parse_bmp(byte_reader& in, open_request const& request, bool /*first*/) {
  auto& file = in.file();
  bool const is_dib = starts_dib(in);
  if (!is_dib && !file.starts_image(in.position(), "BM")) return std::nullopt;
  auto const header = is_dib ? read_dib_header(in) : read_file_header(in);
  request.check_size(header.size);
  check_supported(header, file);
  if (header.pixels_at < in.position()) file.fail("the pixels start inside the header");

  raster image{{header.size}, (header.size.width * header.bits + 31) / 32 * 4, header.bottom_up};
  image.header.tags.colour = colour_space(header, file);
  // Pixels in a metre, across and down.
  if (header.field(24) != 0 && header.field(28) != 0) {
    image.header.tags.pixel_aspect = 1.0 * header.field(28) / header.field(24);
  }
  image.end = header.end;
  bool const has_runs = header.compression == rle8 || header.compression == rle4;
  if (header.bits <= 8) {
    image.use(read_palette(header, in), has_runs ? 8 : header.bits, layout_of(rgb8), file);
  } else if (header.bits == 24) {
    image.header.layout = layout_of({sample_type::u8, 3, channel_order::bgr});
  } else {
    image.use(bit_fields{masks_of(header, file), header.bits / 8, file});
  }
  if (has_runs) {
    check_runs(header, file);
    image.stride = header.size.width;
    image.decode = run_decoder{in, header};
  }
  in.seek(header.pixels_at);
  return image;
}

}  // namespace

std::unique_ptr<source> open_bmp(open_request const& request) {
  return open_rasters(request, parse_bmp, "BMP (built in)");
}

}  // namespace pxcmp::io
