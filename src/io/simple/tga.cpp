// Truevision TGA, which has no signature.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "io/simple/raster.hpp"
#include "io/simple/readers.hpp"

namespace pxcmp::io {
namespace {

enum image_kind : std::uint8_t { mapped = 1, true_colour = 2, grey = 3 };
constexpr int run_length_flag = 8;
constexpr int longest_packet = 128;

/// Expands packets, which may reach across rows.
class packet_decoder {
 public:
  packet_decoder(byte_reader& in, extent size, int pixel_bytes)
      : in_{in}, width_{size.width}, unassigned_{size.pixels()}, bytes_{pixel_bytes} {}

  void operator()(std::uint8_t* row) {
    for (auto wanted = width_; wanted > 0;) {
      if (left_ == 0) start_packet();
      auto const count = std::min(left_, wanted);
      if (is_run_) {
        repeat(row, count);
      } else {
        std::copy_n(in_.take(count * bytes_), count * bytes_, row);
      }
      row += count * bytes_;
      wanted -= count;
      left_ -= count;
    }
  }

 private:
  void start_packet() {
    auto const code = in_.byte();
    is_run_ = code >= longest_packet;
    left_ = code % longest_packet + 1;
    unassigned_ -= left_;
    if (unassigned_ < 0) in_.file().fail("a run leaves the image");
    if (is_run_) std::copy_n(in_.take(bytes_), bytes_, pixel_.begin());
  }

  void repeat(std::uint8_t* out, std::int64_t count) const {
    auto const* const end = out + count * bytes_;
    auto const pixel = load<std::uint32_t>(pixel_.data());
    // Bytes too many are overwritten by the next pixel.
    for (auto const step = bytes_; end - out >= 4; out += step) store(out, pixel);
    for (; out != end; out += bytes_) std::copy_n(pixel_.begin(), bytes_, out);
  }

  byte_reader& in_;
  std::int64_t width_;
  std::int64_t unassigned_;
  std::int64_t bytes_;
  std::int64_t left_ = 0;
  bool is_run_ = false;
  std::array<std::uint8_t, 4> pixel_{};
};

/// Sets the layout for colours of 15 to 32 bits.
void use_colours(raster& image, int bits, bool has_alpha, input_file const& file) {
  if (bits == 24) {
    image.header.layout = layout_of({sample_type::u8, 3, channel_order::bgr});
  } else if (bits == 32) {
    image.use(bit_fields{{0xff'0000, 0xff00, 0xff, has_alpha ? 0xff00'0000 : 0}, 4, file});
  } else if (bits == 15 || bits == 16) {
    image.use(bit_fields{{0x7c00, 0x3e0, 0x1f, has_alpha && bits == 16 ? 0x8000U : 0}, 2, file});
  } else {
    file.fail("not a TGA image: its colours have " + std::to_string(bits) + " bits");
  }
}

struct colour_map {
  std::uint32_t first = 0;
  std::int64_t entries = 0;
  int bits = 0;
  std::vector<std::uint8_t> stored;
};

void use_map(raster& image, colour_map map, int index_bits, bool has_alpha,
             input_file const& file) {
  has_alpha = has_alpha || (map.bits == 32 && uses_fourth_byte(map.stored.data(), map.entries));
  raster colours{{{map.entries, 1}}};
  use_colours(colours, map.bits, has_alpha, file);
  auto const entry_bytes = colours.header.layout.planes[0].pixel_bytes;
  if (colours.convert) {
    std::vector<std::uint8_t> unpacked(map.entries * entry_bytes);
    colours.convert(map.stored.data(), unpacked.data());
    map.stored = std::move(unpacked);
  }
  image.use({map.stored, entry_bytes, map.first}, index_bits, colours.header.layout, file);
}

/// Many writers store alpha without declaring it. Those that have none write 0.
bool has_undeclared_alpha(byte_reader const& at, extent size, bool has_runs) {
  if (!has_runs) return uses_fourth_byte(at.file(), at.position(), size);
  byte_reader in{at.file(), at.position()};
  packet_decoder decode{in, size, 4};
  std::vector<std::uint8_t> row(4 * size.width);
  for (std::int64_t y = 0; y < size.height; ++y) {
    decode(row.data());
    if (uses_fourth_byte(row.data(), size.width)) return true;
  }
  return false;
}

constexpr std::string_view signature{"TRUEVISION-XFILE.\0", 18};

bool is_known_kind(int has_map, int type, int bits) {
  int const kind = type & ~run_length_flag;
  bool const is_narrow = bits == 8 || bits == 16;
  return has_map <= 1 && (kind == true_colour || (type == grey && bits == 1) ||
                          (is_narrow && (kind == grey || (kind == mapped && has_map == 1))));
}

/// TGA has no signature, so another file is known by a header that makes sense.
void refuse_second_file(input_file& file, std::uint64_t start) {
  std::array<std::uint8_t, 18> header{};
  if (file.read(start, std::as_writable_bytes(std::span{header})) < header.size()) return;
  int const bits = header[16];
  bool const has_depth = bits == 1 || bits == 15 || (bits % 8 == 0 && bits > 0 && bits <= 32);
  bool const has_size =
      load<std::uint16_t>(&header[12]) > 0 && load<std::uint16_t>(&header[14]) > 0;
  if (has_depth && has_size && is_known_kind(header[1], header[2], bits)) {
    file.fail("cannot compare several TGA files in a row; stream PNG or PNM instead");
  }
}

/// The footer points to an extension area, which has these among much else.
void read_extension(input_file& file, frame_tags& tags) {
  constexpr std::uint64_t footer_bytes = 8 + signature.size();
  constexpr std::uint64_t area_bytes = 495;
  constexpr int premultiplied = 4;
  auto const size = file.size();
  if (size < footer_bytes || !file.holds(size - signature.size(), signature)) return;
  std::uint64_t const area = byte_reader{file, size - footer_bytes}.little(4);
  if (area == 0 || area + area_bytes > size) return;
  byte_reader in{file, area + 474};
  for (auto* const ratio : {&tags.pixel_aspect, &tags.colour.gamma}) {
    double const numerator = in.little(2);
    double const denominator = in.little(2);
    if (numerator > 0 && denominator > 0) *ratio = numerator / denominator;
  }
  in.skip(12);  // The offsets of a colour correction table, a thumbnail and the rows.
  if (in.byte() == premultiplied) tags.remarks = "premultiplied alpha";
}

/// The footer is optional, but a file that ends inside its signature was cut.
void check_ending(byte_reader& in) {
  refuse_second_file(in.file(), in.position());
  // An extension area and a thumbnail may come before the footer.
  byte_reader rest{in.file(), in.position()};
  while (rest.peek() >= 0 && !rest.next_is(signature)) rest.byte();
  refuse_second_file(in.file(), rest.position() + signature.size());

  constexpr std::uint64_t shortest_match = 4;
  auto const size = in.file().size();
  auto const count = std::min<std::uint64_t>(size - in.position(), signature.size() - 1);
  in.seek(size - count);
  for (auto tail = in.text(count); tail.size() >= shortest_match; tail.remove_prefix(1)) {
    if (signature.starts_with(tail)) in.file().fail_cut_short();
  }
}

std::optional<raster> parse_tga(byte_reader& in, open_request const& request, bool first) {
  if (!first) {
    check_ending(in);
    return std::nullopt;
  }
  auto& file = in.file();
  int const id_bytes = in.byte();
  int const has_map = in.byte();
  int const type = in.byte();
  colour_map map{in.little(2), in.little(2), in.byte()};
  in.skip(4);  // Where on a screen to show it.
  extent const size{in.little(2), in.little(2)};
  int const bits = in.byte();
  int const descriptor = in.byte();
  int const kind = type & ~run_length_flag;
  bool const has_runs = (type & run_length_flag) != 0;
  bool const is_bilevel = type == grey && bits == 1;
  if (!is_known_kind(has_map, type, bits)) file.fail("not a TGA image: its header is not valid");
  if (descriptor >> 6 != 0) file.fail("cannot read TGA with interleaved rows");
  request.check_size(size);
  in.skip(id_bytes);
  if (has_map == 1) {
    auto const count = map.entries * ((map.bits + 7) / 8);
    auto const* const stored = in.take(count);
    map.stored.assign(stored, stored + count);
  }

  int const pixel_bytes = (bits + 7) / 8;
  raster image{{size}, size.width * pixel_bytes, (descriptor & 0x20) == 0};
  read_extension(file, image.header.tags);
  if ((descriptor & 0x10) != 0) image.header.orientation = 2;  // Stored right to left.
  if (has_runs) {
    require_bytes(file, in.position(), size.pixels() / longest_packet, 1 + pixel_bytes);
    image.decode = packet_decoder{in, size, pixel_bytes};
  }
  bool const declares_alpha = (descriptor & 0xf) != 0;
  if (kind == mapped) {
    use_map(image, std::move(map), bits, declares_alpha, file);
  } else if (is_bilevel) {
    image.stride = (size.width + 7) / 8;
    image.use({std::array<std::uint8_t, 2>{0, 255}, 1}, bits, layout_of(grey8), file);
  } else if (kind == grey) {
    image.header.layout = layout_of({sample_type::u8, pixel_bytes});
  } else {
    use_colours(image, bits,
                declares_alpha || (bits == 32 && has_undeclared_alpha(in, size, has_runs)), file);
  }
  return image;
}

}  // namespace

std::unique_ptr<source> open_tga(open_request const& request) {
  return open_rasters(request, parse_tga, "TGA (built in)");
}

}  // namespace pxcmp::io
