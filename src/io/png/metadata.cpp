#include "io/png/metadata.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "io/exif.hpp"
#include "io/png/colour_chunks.hpp"

namespace pxcmp::io::png {
namespace {

/// How much of a profile, an EXIF block or another tag is looked at.
constexpr std::uint32_t max_tag_bytes = 4 << 20;

void read_header(chunk_stream& chunks, metadata& image) {
  auto const bytes = chunks.contents(13, 13);
  auto const byte = [&](int at) { return static_cast<int>(bytes[at]); };
  image.size = {big_endian(bytes.first(4)), big_endian(bytes.subspan(4, 4))};
  image.depth = byte(8);
  image.colour = static_cast<colour_type>(byte(9));
  image.interlaced = byte(12) == 1;

  bool const packs = image.colour == colour_type::grey || image.colour == colour_type::palette;
  bool const depth_fits = image.depth == 8 ||
                          (image.depth == 16 && image.colour != colour_type::palette) ||
                          (packs && (image.depth == 1 || image.depth == 2 || image.depth == 4));
  if (image.stored_channels() == 0 || !depth_fits) {
    chunks.fail(fmt::format("has colour type {} at depth {}, which PNG does not define", byte(9),
                            image.depth));
  }
  if (byte(10) != 0 || byte(11) != 0 || byte(12) > 1) {
    chunks.fail("names an unknown compression, filter or interlace method");
  }
}

void read_palette(chunk_stream& chunks, metadata& image) {
  // Other colour types may carry a palette as a hint for displays with few colours.
  if (image.colour != colour_type::palette) return;
  auto const bytes = chunks.contents(3, 3 * image.palette.size());
  if (bytes.size() % 3 != 0) chunks.fail("has the wrong length");
  image.palette_size = static_cast<int>(bytes.size() / 3);
  for (int i = 0; i < image.palette_size; ++i) {
    auto const part = [&](int at) { return static_cast<std::uint8_t>(bytes[3 * i + at]); };
    image.palette[i] = {part(0), part(1), part(2), 255};
  }
}

void read_transparency(chunk_stream& chunks, metadata& image) {
  if (image.colour == colour_type::grey_alpha || image.colour == colour_type::rgba) return;
  image.has_transparency = true;
  if (image.colour == colour_type::palette) {
    if (image.palette_size == 0) chunks.fail("comes before PLTE");
    // Some writers give all 256 entries, however short the palette.
    auto const bytes = chunks.contents(0, image.palette.size());
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      image.palette[i][3] = static_cast<std::uint8_t>(bytes[i]);
    }
    return;
  }
  auto const channels = image.stored_channels();
  auto const bytes = chunks.contents(2 * channels, 2 * channels);
  for (int i = 0; i < channels; ++i) {
    image.transparent_colour[i] = big_endian(bytes.subspan(2 * i, 2)) & ((1U << image.depth) - 1);
  }
}

byte_buffer read_tag(chunk_stream& chunks) {
  byte_buffer bytes{std::min(chunks.left(), max_tag_bytes)};
  chunks.read(bytes.bytes());
  return bytes;
}

void read_pixel_size(chunk_stream& chunks, metadata& image) {
  if (chunks.left() != 9) return;
  auto const bytes = chunks.contents(9, 9);
  double const across = big_endian(bytes.first(4));
  double const down = big_endian(bytes.subspan(4, 4));
  if (across > 0 && down > 0) image.tags.pixel_aspect = down / across;
}

void read_animation_control(chunk_stream& chunks, metadata& image) {
  if (image.animation_frames != 0) chunks.fail("is repeated");
  auto const bytes = chunks.contents(8, 8);
  image.animation_frames = big_endian(bytes.first(4));
  if (image.animation_frames > 1) image.tags.plays = big_endian(bytes.last(4));
  if (image.animation_frames == 0) chunks.fail("declares no frames");
}

void read_first_frame(chunk_stream& chunks, metadata& image) {
  if (image.first_frame) chunks.fail("has no image data");
  read_sequence_number(chunks, 0);
  image.first_frame = read_frame_control(chunks, image.size);
  if (image.first_frame->area != rect{0, 0, image.size.width, image.size.height}) {
    chunks.fail("of the first frame does not cover the image");
  }
}

/// What the chunk headers from the first IDAT on tell without a look at the image data.
struct outlook {
  std::uint64_t data_bytes = 0;
  std::optional<chunk> exif;
  bool is_complete = false;
};

/// Damage only ends the search: it is reported when decoding gets there.
outlook look_ahead(input_file& file, chunk next) {
  outlook found;
  // Many small chunks share a read; a large one is stepped over.
  std::array<std::byte, 2048> block;
  std::uint64_t block_start = 0;
  std::uint64_t block_end = 0;
  while (next.type != tag("IEND")) {
    auto const position = next.end();
    if (position + chunk::header_bytes > block_end) {
      auto const wanted =
          next.length < block.size() / 4 && file.seekable() ? block.size() : chunk::header_bytes;
      block_start = position;
      block_end = position + file.read(position, std::span{block}.first(wanted));
    }
    bool const is_cut = position + chunk::header_bytes > block_end;
    if (next.type == tag("IDAT")) {
      found.data_bytes += is_cut ? file.size() - next.offset : next.length;
    }
    if (is_cut) return found;
    if (next.type == tag("eXIf") && !found.exif) found.exif = next;
    next = chunk::parse(std::span{block}.subspan(position - block_start), position);
    if (next.type == 0) return found;
  }
  found.is_complete = true;
  return found;
}

void check_data_can_fill(input_file const& file, metadata const& image, outlook const& ahead) {
  // Deflate at its best spends two bits on a match of 258 bytes.
  constexpr std::uint64_t best_ratio = 258 * 4;
  auto const row_bytes = static_cast<std::uint64_t>(image.stored_row_bytes(image.size.width));
  if (ahead.data_bytes * best_ratio / image.size.height >= row_bytes) return;
  if (!ahead.is_complete) file.fail_cut_short();
  file.fail(fmt::format("{} bytes of image data are too few for {}x{} pixels", ahead.data_bytes,
                        image.size.width, image.size.height));
}

}  // namespace

int metadata::stored_channels() const {
  switch (colour) {
    case colour_type::grey:
    case colour_type::palette:
      return 1;
    case colour_type::grey_alpha:
      return 2;
    case colour_type::rgb:
      return 3;
    case colour_type::rgba:
      return 4;
  }
  return 0;
}

metadata read_metadata(chunk_stream& chunks, open_request const& request) {
  metadata image;
  read_header(chunks, image);
  request.check_size(image.size);

  colour_chunks colour;
  std::optional<int> orientation;
  for (chunks.advance(); chunks.current().type != tag("IDAT"); chunks.advance()) {
    switch (auto const type = chunks.current().type) {
      case tag("PLTE"):
        read_palette(chunks, image);
        break;
      case tag("tRNS"):
        read_transparency(chunks, image);
        break;
      case tag("acTL"):
        read_animation_control(chunks, image);
        break;
      case tag("fcTL"):
        read_first_frame(chunks, image);
        break;
      case tag("eXIf"):
        if (!orientation) orientation = exif_orientation(read_tag(chunks).bytes());
        break;
      case tag("pHYs"):
        read_pixel_size(chunks, image);
        break;
      case tag("cHRM"):
      case tag("cICP"):
      case tag("gAMA"):
      case tag("iCCP"):
      case tag("sRGB"):
        colour.add(type, read_tag(chunks).bytes());
        break;
      default:
        break;
    }
  }
  auto& file = chunks.file();
  if (image.colour == colour_type::palette && image.palette_size == 0) {
    file.fail("the PNG has no PLTE chunk before its image data");
  }
  image.tags.colour = colour.space();
  image.tags.full_range = colour.full_range();

  auto const ahead = look_ahead(file, chunks.current());
  check_data_can_fill(file, image, ahead);
  image.data_bytes = ahead.data_bytes;
  if (!orientation && ahead.exif) {
    byte_buffer const exif{std::min(ahead.exif->length, max_tag_bytes)};
    file.read_exactly(ahead.exif->offset, exif.bytes());
    orientation = exif_orientation(exif.bytes());
  }
  image.orientation = orientation.value_or(1);
  return image;
}

void read_sequence_number(chunk_stream& chunks, std::uint32_t expected) {
  std::array<std::byte, 4> number{};
  chunks.read(number);
  if (big_endian(number) != expected) chunks.fail("is out of sequence");
}

frame_control read_frame_control(chunk_stream& chunks, extent canvas) {
  auto const bytes = chunks.contents(22, 22);
  auto const field = [&](int at, int size) { return big_endian(bytes.subspan(at, size)); };
  rect const area{field(8, 4), field(12, 4), field(0, 4), field(4, 4)};
  if (area.width == 0 || area.height == 0 || area.x + area.width > canvas.width ||
      area.y + area.height > canvas.height) {
    chunks.fail("places a frame outside the image");
  }
  if (field(20, 1) > 2 || field(21, 1) > 1) chunks.fail("names an unknown operation");
  // A denominator of 0 stands for hundredths of a second.
  double const denominator = field(18, 2) == 0 ? 100 : field(18, 2);
  return {area, field(16, 2) / denominator, static_cast<frame_control::disposal>(field(20, 1)),
          field(21, 1) == 1};
}

}  // namespace pxcmp::io::png
