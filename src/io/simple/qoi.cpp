// The Quite OK Image format. A stream may hold several images, one after another.

#include <algorithm>
#include <array>
#include <cstring>

#include "io/simple/raster.hpp"
#include "io/simple/readers.hpp"

namespace pxcmp::io {
namespace {

using namespace std::string_view_literals;

constexpr auto end_marker = "\0\0\0\0\0\0\0\1"sv;
constexpr int longest_run = 62;
constexpr int longest_code = 5;

/// Red, green, blue and alpha, each wrapping round on its own.
using colour = std::uint8_t __attribute__((vector_size(4)));

colour difference(int red, int green, int blue) {
  return colour{static_cast<std::uint8_t>(red), static_cast<std::uint8_t>(green),
                static_cast<std::uint8_t>(blue), 0};
}

template <int Channels>
class qoi_decoder {
 public:
  qoi_decoder(byte_reader& in, extent size)
      : in_{in}, width_{size.width}, rows_left_{size.height} {}

  void operator()(std::uint8_t* row) {
    auto const* const row_end = row + width_ * Channels;
    // The end marker makes sure that a whole code can be asked for even at the last pixel.
    while (row != row_end) row = decode_some(in_.window(longest_code), row, row_end);
    if (--rows_left_ == 0 && (run_ != 0 || in_.text(end_marker.size()) != end_marker)) {
      in_.file().fail("damaged or cut short: the end marker does not follow the last pixel");
    }
  }

 private:
  std::uint8_t* decode_some(std::span<std::uint8_t const> codes, std::uint8_t* out,
                            std::uint8_t const* out_end) {
    auto const* next = codes.data();
    auto const* const last = next + codes.size() - longest_code;
    auto pixel = pixel_;
    auto run = run_;
    for (; out != out_end && (run > 0 || next <= last); out += Channels) {
      if (run > 0) {
        --run;
      } else {
        run = read_code(next, pixel);
        seen_[(pixel[0] * 3 + pixel[1] * 5 + pixel[2] * 7 + pixel[3] * 11) % 64] = pixel;
      }
      std::memcpy(out, &pixel, Channels);
    }
    pixel_ = pixel;
    run_ = run;
    in_.take(next - codes.data());
    return out;
  }

  /// Updates `pixel`, and returns how many more times it repeats.
  int read_code(std::uint8_t const*& next, colour& pixel) const {
    int const code = *next++;
    if (code < 0x40) {
      pixel = seen_[code];
    } else if (code < 0x80) {
      pixel += difference((code >> 4 & 3) - 2, (code >> 2 & 3) - 2, (code & 3) - 2);
    } else if (code < 0xc0) {
      int const green = (code & 63) - 32;
      int const others = *next++;
      pixel += difference(green + (others >> 4) - 8, green, green + (others & 15) - 8);
    } else if (code < 0xfe) {
      return code & 63;
    } else {
      pixel = colour{next[0], next[1], next[2], code == 0xff ? next[3] : pixel[3]};
      next += code == 0xff ? 4 : 3;
    }
    return 0;
  }

  byte_reader& in_;
  std::int64_t width_;
  std::int64_t rows_left_;
  colour pixel_{0, 0, 0, 255};
  int run_ = 0;
  std::array<colour, 64> seen_{};
};

std::optional<raster> parse_qoi(byte_reader& in, open_request const& request, bool /*first*/) {
  if (!in.file().starts_image(in.position(), "qoif")) return std::nullopt;
  in.skip(4);
  extent const size{in.big(4), in.big(4)};
  int const channels = in.byte();
  int const colour_space = in.byte();
  if (channels < 3 || channels > 4 || colour_space > 1) in.file().fail("the header is damaged");
  request.check_size(size);
  require_bytes(in.file(), in.position(), size.pixels() / longest_run);

  raster image{{size, layout_of({sample_type::u8, channels})}, size.width * channels};
  // Only noted: the format calls this byte informative, and some writers always set it.
  if (colour_space == 1) image.header.tags.remarks = "linear";
  if (channels == 3) {
    image.decode = qoi_decoder<3>{in, size};
  } else {
    image.decode = qoi_decoder<4>{in, size};
  }
  return image;
}

}  // namespace

std::unique_ptr<source> open_qoi(open_request const& request) {
  return open_rasters(request, parse_qoi, "QOI (built in)");
}

}  // namespace pxcmp::io
