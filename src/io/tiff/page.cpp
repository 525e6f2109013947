#include "io/tiff/page.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "io/tiff/page_tags.hpp"

namespace pxcmp::io::tiff {
namespace {

using std::uint16_t, std::uint32_t, std::uint8_t;

std::int64_t divide_up(std::int64_t value, std::int64_t by) { return (value + by - 1) / by; }

/// A sign, 7 bits of exponent with a bias of 63, and 16 bits of fraction.
float from_float24(uint32_t bits) {
  auto const exponent = static_cast<int>(bits >> 16 & 0x7f);
  auto const fraction = static_cast<float>(bits & 0xffff);
  auto size =
      std::ldexp(fraction + (exponent != 0 ? 65536.F : 0.F), std::max(exponent, 1) - 63 - 16);
  if (exponent == 0x7f) {
    size = fraction == 0 ? std::numeric_limits<float>::infinity() : std::nanf("");
  }
  return (bits & 0x80'0000) != 0 ? -size : size;
}

/// Sets every `step`th of `count` samples to `change` of it.
template <class Change>
void change_samples(uint8_t* samples, int bytes, std::int64_t count, int step, Change change) {
  auto const change_as = [&]<class Sample>(Sample /*type*/) {
    for (std::int64_t i = 0; i < count; i += step) {
      auto* const at = samples + i * sizeof(Sample);
      store(at, static_cast<Sample>(change(load<Sample>(at))));
    }
  };
  if (bytes == 1) change_as(uint8_t{});
  if (bytes == 2) change_as(uint16_t{});
  if (bytes == 4) change_as(uint32_t{});
}

/// Appends the names of the samples after the colour.
void name_extras(std::vector<std::string>& names, int count, colour_model model,
                 std::span<uint16_t const> kinds) {
  int alpha = -1;
  int const undescribed = count - static_cast<int>(kinds.size());
  for (int i = count - 1; i >= std::max(undescribed, 0); --i) {
    if (kinds[i - undescribed] != EXTRASAMPLE_UNSPECIFIED) alpha = i;
  }
  // Many programs write alpha without saying so.
  if (alpha < 0 && (model == colour_model::rgb || (model == colour_model::grey && count == 1))) {
    alpha = 0;
  }
  int position = static_cast<int>(names.size()) + (alpha < 0 ? 0 : 1);
  for (int i = 0; i < count; ++i) {
    names.push_back(i == alpha ? alpha_name : unnamed_channel(position++));
  }
}

/// A mosaic's channel is named for its filters, such as "CFA_RGGB".
std::string mosaic_name(directory_entries const& entries) {
  constexpr std::size_t most_filters = 64;
  std::string name = "CFA_";
  for (unsigned char const colour : entries.bytes(TIFFTAG_CFAPATTERN).substr(0, most_filters)) {
    name += "RGBCMYW?"[std::min(+colour, 7)];
  }
  return name;
}

/// The bytes of the `Sample` that `text` names; none if it names no such value.
template <class Sample>
std::vector<std::byte> parse_sample(std::string const& text) {
  Sample value{};
  auto const* const end = text.data() + text.size();
  auto const [stop, failure] = std::from_chars(text.data(), end, value);
  if (failure != std::errc{} || stop != end) return {};
  auto const bytes = std::as_bytes(std::span{&value, 1});
  return {bytes.begin(), bytes.end()};
}

}  // namespace

page::page(tiff_file const& tiff, directory_entries const& entries, open_request const& request)
    : file_{tiff.file()},
      is_tiled_{TIFFIsTiled(tiff.get()) != 0},
      bits_{tiff.tag<uint16_t>(TIFFTAG_BITSPERSAMPLE)},
      samples_{tiff.tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL)},
      interleaved_{tiff.interleaved_samples()},
      format_{tiff.tag<uint16_t>(TIFFTAG_SAMPLEFORMAT)} {
  header_.size = {tiff.tag<uint32_t>(TIFFTAG_IMAGEWIDTH), tiff.tag<uint32_t>(TIFFTAG_IMAGELENGTH)};
  request.check_size(header_.size);
  if (tiff.tag<uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) file_.fail("cannot compare a TIFF volume");
  header_.orientation = std::clamp<int>(tiff.tag<uint16_t>(TIFFTAG_ORIENTATION), 1, 8);
  read_sample_format();
  read_chunks(tiff, entries);

  auto names = read_colours(tiff, entries);
  int const extras = samples_ - (palette_ ? 1 : static_cast<int>(names.size()));
  if (extras < 0) file_.fail("damaged TIFF: a pixel has too few samples for its colour space");
  auto const kinds = tiff.list<uint16_t, uint16_t>(TIFFTAG_EXTRASAMPLES);
  name_extras(names, extras, header_.layout.model, kinds);
  lay_out(names);
  read_tags(tiff, entries, names, header_);
}

void page::read_sample_format() {
  bool const holds_floats = format_ == SAMPLEFORMAT_IEEEFP;
  bool const holds_integers = !holds_floats && format_ <= SAMPLEFORMAT_VOID;
  if ((holds_floats || holds_integers) && bits_ == 64) {
    type_ = sample_type::f64;
  } else if (holds_floats && (bits_ == 16 || bits_ == 24 || bits_ == 32)) {
    type_ = bits_ == 16 ? sample_type::f16 : sample_type::f32;
  } else if (holds_integers && bits_ >= 1 && bits_ <= 32) {
    type_ = format_ == SAMPLEFORMAT_INT ? signed_type(bits_) : unsigned_type(bits_);
  } else {
    file_.fail(fmt::format("cannot compare TIFF with {}-bit {} samples", bits_,
                           holds_floats     ? "float"
                           : holds_integers ? "integer"
                                            : "complex"));
  }
}

void page::read_chunks(tiff_file const& tiff, directory_entries const& entries) {
  if (is_tiled_) {
    chunk_size_ = {tiff.tag<uint32_t>(TIFFTAG_TILEWIDTH), tiff.tag<uint32_t>(TIFFTAG_TILELENGTH)};
  } else {
    chunk_size_ = {
        header_.size.width,
        std::min<std::int64_t>(tiff.tag<uint32_t>(TIFFTAG_ROWSPERSTRIP), header_.size.height)};
  }
  // Keeps every size in bytes well inside 64 bits.
  constexpr double most_samples = 0x1p48;
  auto const widest = static_cast<double>(std::max(chunk_size_.width, header_.size.width));
  if (chunk_size_.width < 1 || chunk_size_.height < 1 ||
      widest * static_cast<double>(chunk_size_.height) * samples_ > most_samples) {
    file_.fail("damaged TIFF: its strips or tiles have no possible size");
  }
  // A row is the least that can be decoded, and codecs allocate several times its size.
  constexpr std::uint64_t long_row = 1 << 20;
  constexpr std::uint64_t most_samples_in_a_byte = 4096;
  std::uint64_t const row_samples = chunk_size_.width * interleaved_;
  auto const count = is_tiled_ ? TIFFNumberOfTiles(tiff.get()) : TIFFNumberOfStrips(tiff.get());
  auto const file_bytes = tiff.file().size();
  bool is_sparse = false;
  for (uint32_t i = 0; i < count; ++i) {
    auto const offset = TIFFGetStrileOffset(tiff.get(), i);
    auto const bytes = TIFFGetStrileByteCount(tiff.get(), i);
    if (bytes == 0 && offset == 0) {
      if (!std::exchange(is_sparse, true)) read_sparse_value(entries, count);
      continue;
    }
    if (bytes == 0 || offset == 0) file_.fail(fmt::format("strip or tile {} has no data", i));
    if (offset > file_bytes || bytes > file_bytes - offset) file_.fail_cut_short();
    data_end_ = std::max(data_end_, offset + bytes);
    if (row_samples > long_row && bytes < row_samples / most_samples_in_a_byte) {
      file_.fail(fmt::format("claims rows of {} samples in only {} bytes", row_samples, bytes));
    }
  }
}

/// GDAL leaves out the chunks that hold only its value for no data, or only 0 if it has none.
void page::read_sparse_value(directory_entries const& entries, uint32_t chunks) {
  if (std::max(entries.count(TIFFTAG_TILEOFFSETS), entries.count(TIFFTAG_STRIPOFFSETS)) < chunks) {
    file_.fail("damaged TIFF: it lists too few strips or tiles");
  }
  constexpr std::int64_t most_samples = 1 << 26;
  if (chunk_size_.pixels() * interleaved_ > most_samples) {
    file_.fail("cannot read sparse TIFF with over 2^26 samples in a strip or tile");
  }
  auto const text = no_data_value(entries);
  if (text.empty() || text == "0") return;
  if (format_ != SAMPLEFORMAT_IEEEFP && bits_ == 8 * size_of(type_)) {
    sparse_sample_ =
        text[0] == '-' ? parse_sample<std::int64_t>(text) : parse_sample<std::uint64_t>(text);
    if (!sparse_sample_.empty()) sparse_sample_.resize(bits_ / 8);
  } else if (format_ == SAMPLEFORMAT_IEEEFP && bits_ >= 32) {
    sparse_sample_ = bits_ == 32 ? parse_sample<float>(text) : parse_sample<double>(text);
  }
  if (sparse_sample_.empty()) {
    file_.fail(fmt::format("cannot read sparse {}-bit TIFF with no data at {}", bits_, text));
  }
}

void page::fill_left_out(std::span<std::byte> chunk) const {
  std::fill(chunk.begin(), chunk.end(), std::byte{});
  auto const step = sparse_sample_.size();
  for (std::size_t at = 0; step > 0 && at < chunk.size(); at += step) {
    std::memcpy(&chunk[at], sparse_sample_.data(), step);
  }
}

std::vector<std::string> page::read_colours(tiff_file const& tiff,
                                            directory_entries const& entries) {
  auto& model = header_.layout.model;
  auto const photometric = tiff.tag<uint16_t>(
      TIFFTAG_PHOTOMETRIC, samples_ >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  white_is_zero_ = photometric == PHOTOMETRIC_MINISWHITE && is_unsigned(type_);
  if (photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MASK ||
      photometric == PHOTOMETRIC_LOGL || white_is_zero_) {
    model = colour_model::grey;
    return {"Y"};
  }
  if (photometric == PHOTOMETRIC_PALETTE) read_palette(tiff);
  bool const is_ycbcr = photometric == PHOTOMETRIC_YCBCR;
  // libjpeg converts these, as it does for a JPEG file.
  bool const is_jpeg =
      tiff.tag<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG && interleaved_ > 1;
  if (photometric == PHOTOMETRIC_RGB || palette_ || (is_ycbcr && is_jpeg)) {
    model = colour_model::rgb;
    return {"R", "G", "B"};
  }
  if (is_ycbcr && samples_ >= 3) {
    read_subsampling(tiff);
    model = is_unsigned(type_) ? colour_model::yuv : colour_model::other;
    return {"Y", "U", "V"};
  }
  model = colour_model::other;
  if (photometric == PHOTOMETRIC_MINISWHITE) return {"darkness"};
  if (photometric == PHOTOMETRIC_SEPARATED && samples_ >= 4) return {"C", "M", "Y", "K"};
  if (photometric == PHOTOMETRIC_LOGLUV) return {"X", "Y", "Z"};
  if (photometric == PHOTOMETRIC_CIELAB && samples_ >= 3) return {"L*", "a*", "b*"};
  if (photometric == PHOTOMETRIC_CFA) return {mosaic_name(entries)};
  // Equal numbers in two other colour spaces are not the same colour, so the name tells them apart.
  return {fmt::format("photometric{}", photometric)};
}

void page::read_palette(tiff_file const& tiff) {
  std::array<uint16_t*, 3> maps{};
  if (!is_unsigned(type_) || bits_ > 16 ||
      TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]) == 0) {
    file_.fail("damaged TIFF: it has no usable palette");
  }
  std::vector<uint16_t> wide(std::size_t{3} << bits_);
  for (std::size_t i = 0; i < wide.size(); ++i) wide[i] = maps[i % 3][i / 3];
  // Entries have 16 bits, and programs write an 8-bit v as v * 257, v * 256 or plain v.
  for (int const factor : {257, 256, 1}) {
    auto const fits = [factor](int value) { return value % factor == 0 && value / factor < 256; };
    if (!std::all_of(wide.begin(), wide.end(), fits)) continue;
    std::vector<uint8_t> narrow(wide.size());
    for (std::size_t i = 0; i < wide.size(); ++i) narrow[i] = wide[i] / factor;
    palette_.emplace(narrow, 3);
    return;
  }
  palette_type_ = sample_type::u16;
  palette_.emplace(std::span{reinterpret_cast<uint8_t const*>(wide.data()), 2 * wide.size()}, 6);
}

void page::read_subsampling(tiff_file const& tiff) {
  uint16_t across = 1;
  uint16_t down = 1;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
  chroma_block_ = {across, down};
  if (across < 1 || down < 1 || (is_subsampled() && (bits_ != 8 || interleaved_ != 3))) {
    file_.fail("cannot read subsampled YCbCr TIFF unless it is 8-bit and interleaved");
  }
}

void page::lay_out(std::vector<std::string> const& names) {
  auto& layout = header_.layout;
  layout.planes.assign(samples_ / interleaved_, {.pixel_bytes = 0});
  int const from_palette = palette_ ? 3 : 0;
  for (int i = 0; i < static_cast<int>(names.size()); ++i) {
    int const sample = palette_ ? std::max(i - 2, 0) : i;
    channel_layout channel{names[i], i < from_palette ? palette_type_ : type_,
                           sample / interleaved_};
    channel.max = unsigned_max(channel.type);
    if (i >= from_palette && is_unsigned(type_)) channel.max >>= 8 * size_of(type_) - bits_;
    channel.holds_integers = has_long_integers();
    channel.offset = layout.planes[channel.plane].pixel_bytes;
    layout.planes[channel.plane].pixel_bytes += size_of(channel.type);
    layout.channels.push_back(std::move(channel));
  }
  if (header_.orientation == 1) {  // Turning may move the blocks off their grid.
    layout.planes[0].repeat_x = static_cast<std::int32_t>(chroma_block_.width);
    layout.planes[0].repeat_y = static_cast<std::int32_t>(chroma_block_.height);
  }
  // Alpha is reported before any unnamed channel.
  std::stable_partition(layout.channels.begin(), layout.channels.end(), [](auto const& channel) {
    return channel.name.size() == 1 || channel.name[0] != 'C';
  });
}

std::int64_t page::stored_bytes(std::int64_t rows) const {
  if (!is_subsampled()) return rows * divide_up(chunk_size_.width * interleaved_ * bits_, 8);
  return divide_up(rows, chroma_block_.height) * divide_up(chunk_size_.width, chroma_block_.width) *
         (chroma_block_.pixels() + 2);
}

bool page::decodes_in_place() const {
  return !is_tiled_ && bits_ == 8 * size_of(type_) && !white_is_zero_ && !palette_ &&
         !is_subsampled() && !has_long_integers();
}

void page::convert(uint8_t const* chunk, std::int64_t y, std::int64_t pixels, int plane,
                   uint8_t* out, std::vector<uint8_t>& scratch) const {
  if (is_subsampled()) return spread_chroma(chunk, y, pixels, out);
  auto const* const in = chunk + stored_bytes(y);
  auto const count = pixels * interleaved_;
  if (palette_ && plane == 0) {
    scratch.resize(count * size_of(type_));
    widen(in, count, scratch.data());
    return look_up(scratch.data(), pixels, out);
  }
  widen(in, count, out);
  if (white_is_zero_ && plane == 0) {
    change_samples(out, size_of(type_), count, interleaved_,
                   [max = header_.layout.channels[0].max](uint32_t value) { return max - value; });
  }
}

void page::widen(uint8_t const* in, std::int64_t count, uint8_t* out) const {
  if (has_long_integers()) {
    return integers_to_doubles(in, format_ == SAMPLEFORMAT_INT, count, out, file_);
  }
  int const bytes = size_of(type_);
  if (bits_ == 8 * bytes) {
    std::copy_n(in, count * bytes, out);
    return;
  }
  if (bits_ == 24) {  // libtiff has put these in the machine's byte order.
    for (std::int64_t i = 0; i < count; ++i, in += 3) {
      uint32_t const value = in[0] | in[1] << 8 | in[2] << 16;
      is_float(type_) ? store(out + 4 * i, from_float24(value)) : store(out + 4 * i, value);
    }
  } else {
    unpack_bits(in, bits_, count, out);
  }
  if (!is_unsigned(type_) && !is_float(type_)) {
    change_samples(out, bytes, count, 1,
                   [sign = 1U << (bits_ - 1)](uint32_t value) { return (value ^ sign) - sign; });
  }
}

void page::look_up(uint8_t const* samples, std::int64_t pixels, uint8_t* out) const {
  int const bytes = size_of(type_);
  if (interleaved_ == 1) return palette_->expand(samples, bytes, pixels, out, file_);
  for (std::int64_t x = 0; x < pixels; ++x, samples += interleaved_ * bytes) {
    palette_->expand(samples, bytes, 1, out, file_);
    out =
        std::copy_n(samples + bytes, (interleaved_ - 1) * bytes, out + 3 * size_of(palette_type_));
  }
}

/// A block is stored as its luma samples, then one Cb and one Cr, which count for all its pixels.
void page::spread_chroma(uint8_t const* chunk, std::int64_t y, std::int64_t pixels,
                         uint8_t* out) const {
  auto const [across, down] = chroma_block_;
  auto const* block = chunk + stored_bytes(y - y % down);
  for (std::int64_t x = 0; x < pixels; block += across * down + 2) {
    for (std::int64_t i = 0; i < across && x < pixels; ++i, ++x) {
      *out++ = block[y % down * across + i];
      out = std::copy_n(block + across * down, 2, out);
    }
  }
}

}  // namespace pxcmp::io::tiff
