#include "io/dicom/pixel_data.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "core/module.hpp"
#include "io/dicom/gdcm_decoder.hpp"
#include "io/jpeg/jpeg_reader.hpp"
#include "io/parts/inflate.hpp"
#include "io/parts/pack_bits.hpp"
#include "io/parts/strips.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io::dicom {
namespace {

using namespace std::string_view_literals;

enum class codec : std::uint8_t {
  unsupported,
  none,
  deflate,
  runs,
  baseline_jpeg,
  gdcm,
  jpeg_2000
};

codec codec_of(std::string_view syntax) {
  auto const is_any = [syntax](std::initializer_list<std::string_view> all) {
    return std::find(all.begin(), all.end(), syntax) != all.end();
  };
  if (syntax == ".1.98") return codec::none;
  if (syntax == ".8.1") return codec::deflate;
  if (syntax == ".5") return codec::runs;
  if (syntax == ".4.50") return codec::baseline_jpeg;
  if (is_any({".4.51", ".4.57", ".4.70", ".4.80", ".4.81"})) return codec::gdcm;
  if (is_any({".4.90", ".4.91", ".4.201", ".4.202", ".4.203"})) return codec::jpeg_2000;
  return codec::unsupported;
}

[[noreturn]] void refuse_syntax(std::string const& syntax, input_file const& file) {
  file.fail(fmt::format("unsupported DICOM transfer syntax {}{}",
                        syntax.starts_with('.') ? "1.2.840.10008.1.2" : "", syntax.substr(0, 64)));
}

/// Widens one channel of a decoded picture to samples of `bytes` each, with no subsampling.
void gather(frame const& image, channel_layout const& channel, int bytes, std::uint8_t* out) {
  auto const& plane = image.header.layout.planes[channel.plane];
  int const own_bytes = size_of(channel.type);
  for (std::int64_t y = 0; y < image.header.size.height; ++y) {
    auto const* const row =
        row_to_fill(image.pixels, y >> plane.shift_y, channel.plane) + channel.offset;
    if (plane == plane_layout{bytes} && own_bytes == bytes) {
      out = std::copy_n(row, image.header.size.width * bytes, out);
      continue;
    }
    for (std::int64_t x = 0; x < image.header.size.width; ++x) {
      auto const* const in = row + (x >> plane.shift_x) * plane.pixel_bytes;
      bool const is_negative = !is_unsigned(channel.type) && in[own_bytes - 1] >= 0x80;
      for (int i = 0; i < bytes; ++i) *out++ = i < own_bytes ? in[i] : is_negative ? 0xff : 0;
    }
  }
}

void spread_bits(std::uint8_t const* in, std::int64_t first, std::int64_t count,
                 std::uint8_t* out) {
  for (auto i = first; i < first + count; ++i) *out++ = in[i / 8] >> i % 8 & 1;
}

}  // namespace

void read_bits(data_set const& content, element const& from, std::int64_t first, std::int64_t count,
               std::uint8_t* out) {
  std::vector<std::uint8_t> packed((first % 8 + count + 7) / 8);
  content.read(from, first / 8, packed, 1);
  spread_bits(packed.data(), first % 8, count, out);
}

pixel_data::pixel_data(open_request const& request, dicom_file const& file)
    : request_{request}, syntax_{file.syntax}, content_{file.content} {
  constexpr tag number_of_frames = 0x0028'0008;
  describe();
  auto const count = content_.numbers(number_of_frames);
  auto const stated =
      count.empty() ? 1 : static_cast<std::int64_t>(std::clamp(count[0], 1.0, 1e12));
  if (stored_.is_delimited) {
    group_fragments();
  } else {
    count_plain_frames(stated);
  }
  if (frames_ < stated) {
    request.file->fail(
        fmt::format("damaged or cut short: it holds {} of its {} frames", frames_, stated));
  }
}

void pixel_data::describe() {
  auto const& file = *request_.file;
  for (auto const id : {integer_pixel_data, float_pixel_data, double_pixel_data}) {
    if (auto const* const found = content_.find(id)) {
      stored_ = *found;
      pixels_.is_float = id != integer_pixel_data;
    }
  }
  if (stored_.size() == 0) file.fail("cut short, or a DICOM file that holds no image");
  pixels_.channels = content_.word_or(0x0028'0002, 1);
  pixels_.photometric = content_.text(0x0028'0004);
  pixels_.is_planar = pixels_.channels > 1 && content_.word_or(0x0028'0006, 0) == 1;
  pixels_.size = {content_.word_or(0x0028'0011, 0), content_.word_or(0x0028'0010, 0)};
  int const bits = pixels_.bits_allocated = content_.word_or(0x0028'0100, 0);
  pixels_.bits_stored = content_.word_or(0x0028'0101, bits);
  pixels_.high_bit = content_.word_or(0x0028'0102, pixels_.bits_stored - 1);
  pixels_.is_signed = content_.word_or(0x0028'0103, 0) == 1 && bits > 1;
  request_.check_size(pixels_.size);
  bool const has_type =
      bits == 32 || (pixels_.is_float ? bits == 64 : bits == 1 || bits == 8 || bits == 16);
  if (!has_type || pixels_.channels < 1 || pixels_.channels > 4) {
    file.fail(fmt::format("unsupported DICOM: {} samples of {} bits", pixels_.channels, bits));
  }
  if (pixels_.bits_stored < 1 || pixels_.bits_stored > bits) {
    file.fail(
        fmt::format("damaged: {} of {} bits are said to be stored", pixels_.bits_stored, bits));
  }
  // Only old uncompressed files put the stored bits anywhere but lowest.
  if (pixels_.high_bit < pixels_.bits_stored || pixels_.high_bit >= bits || stored_.is_delimited) {
    pixels_.high_bit = pixels_.bits_stored - 1;
  }
  // Compressed, decoded, and widened by a palette.
  request_.announce_memory(pixels_.size, 2 * pixels_.channels * pixels_.sample_bytes() + 8);
}

void pixel_data::count_plain_frames(std::int64_t stated) {
  if (!syntax_.empty() && syntax_ != ".1" && syntax_ != ".2" && syntax_ != ".1.99") {
    refuse_syntax(syntax_, *request_.file);
  }
  auto const bits = static_cast<std::int64_t>(8 * stored_.size());
  auto frame_bits = pixels_.samples() * pixels_.bits_allocated;
  // A file that was decompressed often keeps the name of its former subsampling.
  shares_chroma_ = pixels_.photometric.ends_with("_422") && pixels_.channels == 3 &&
                   bits / frame_bits < stated && pixels_.size.width % 2 == 0 &&
                   !pixels_.is_planar && pixels_.bits_allocated > 1;
  if (shares_chroma_) frame_bits = frame_bits / 3 * 2;
  frames_ = bits / frame_bits;
  // The padding to an even length could pass for a tiny frame.
  if (frames_ > stated && bits - stated * frame_bits < 16) frames_ = stated;
}

void pixel_data::group_fragments() {
  auto const kind = codec_of(syntax_);
  if (kind == codec::unsupported || pixels_.is_float) refuse_syntax(syntax_, *request_.file);
  auto& file = *content_.file;
  for (auto const& fragment : content_.fragments(stored_)) {
    auto const starts_with = [&](std::string_view start) {
      return file.holds(fragment.start, start);
    };
    // Only the kinds of JPEG may split a frame, and their coded data holds no marker.
    if (fragments_.empty() || kind < codec::baseline_jpeg || starts_with("\xff\xd8\xff") ||
        starts_with("\xff\x4f\xff\x51") || starts_with("\0\0\0\x0cjP  "sv)) {
      fragments_.emplace_back();
    }
    fragments_.back().push_back(fragment);
  }
  frames_ = std::ssize(fragments_);
}

stored_frame pixel_data::blank(bool is_planar) const {
  return {std::make_shared<byte_buffer>(pixels_.samples() * pixels_.sample_bytes()), is_planar};
}

stored_frame pixel_data::read(std::int64_t number) const {
  if (!stored_.is_delimited) return read_plain(number);
  std::vector<std::byte> coded;
  for (auto const& fragment : fragments_[number]) {
    coded.resize(coded.size() + fragment.size());
    content_.file->read_exactly(fragment.start, std::span{coded}.last(fragment.size()));
  }
  std::span const bytes{reinterpret_cast<std::uint8_t const*>(coded.data()), coded.size()};
  auto const kind = codec_of(syntax_);
  if (kind == codec::runs) return expand_runs(bytes);
  if (kind == codec::none || kind == codec::deflate) return from_bytes(bytes);
  if (kind == codec::jpeg_2000) {
    // A byte of any value may pad the codestream to an even length.
    if (bytes.size() > 3 && bytes.end()[-3] == 0xff && bytes.end()[-2] == 0xd9) coded.pop_back();
    return read_picture(load_module<reader_factory>("jpeg2000_reader"), std::move(coded));
  }
  // A JPEG file with no marker for it is never RGB, but one in DICOM may be.
  if (kind == codec::baseline_jpeg && pixels_.photometric != "RGB") {
    return read_picture(open_jpeg, std::move(coded));
  }
  auto decoded = blank(false);
  decode_with_gdcm(bytes, syntax_, pixels_, *decoded.samples, *request_.file);
  decoded.has_spare_bits = pixels_.is_signed;
  return decoded;
}

stored_frame pixel_data::read_plain(std::int64_t number) const {
  auto stored = blank(pixels_.is_planar);
  auto const count = pixels_.samples();
  std::size_t const bytes = pixels_.sample_bytes();
  if (pixels_.bits_allocated == 1) {
    read_bits(content_, stored_, number * count, count, stored.data());
  } else if (shares_chroma_) {
    std::vector<std::uint8_t> pairs(count / 3 * 2 * bytes);
    content_.read(stored_, number * pairs.size(), pairs, pixels_.sample_bytes());
    auto* out = stored.data();
    for (std::size_t at = 0; at < pairs.size(); at += 4 * bytes) {
      for (int const i : {0, 2, 3, 1, 2, 3}) out = std::copy_n(&pairs[at + i * bytes], bytes, out);
    }
  } else {
    content_.read(stored_, number * count * bytes, {stored.data(), count * bytes},
                  pixels_.sample_bytes());
  }
  return stored;
}

/// A fragment that holds a frame as an uncompressed file would, perhaps deflated.
stored_frame pixel_data::from_bytes(std::span<std::uint8_t const> coded) const {
  auto stored = blank(pixels_.is_planar);
  std::size_t const size = (pixels_.samples() * pixels_.bits_allocated + 7) / 8;
  byte_buffer inflated;
  if (codec_of(syntax_) == codec::deflate) {
    std::size_t filled = 0;
    inflated.reset(size + 1);
    auto const status = libdeflate_deflate_decompress(
        make_inflater().get(), coded.data(), coded.size(), inflated.data(), size + 1, &filled);
    coded = {reinterpret_cast<std::uint8_t const*>(inflated.data()),
             status == LIBDEFLATE_SUCCESS ? filled : 0};
  }
  if (coded.size() < size) request_.file->fail("damaged: a frame has too few bytes");
  if (pixels_.bits_allocated == 1) {
    spread_bits(coded.data(), 0, pixels_.samples(), stored.data());
  } else {
    std::copy_n(coded.data(), size, stored.data());
  }
  return stored;
}

/// There is a segment of runs for each byte of each channel, the highest byte first.
stored_frame pixel_data::expand_runs(std::span<std::uint8_t const> coded) const {
  constexpr std::size_t header_bytes = 64;
  auto const& file = *request_.file;
  std::size_t const bytes = pixels_.sample_bytes();
  std::size_t const segments = pixels_.channels * bytes;
  std::size_t const pixels = pixels_.size.pixels();
  bool const is_packed = pixels_.bits_allocated == 1;
  std::size_t const length = is_packed ? (pixels + 7) / 8 : pixels;
  if (coded.size() < header_bytes + segments * length / pack_bits_ratio ||
      load<std::uint32_t>(coded.data()) != segments || 4 * segments >= header_bytes) {
    file.fail("damaged: a frame's runs do not fit its size");
  }
  auto stored = blank(true);
  std::vector<std::uint8_t> segment(length);
  for (std::size_t i = 0; i < segments; ++i) {
    std::size_t const start = load<std::uint32_t>(&coded[4 + 4 * i]);
    std::size_t const end =
        i + 1 < segments ? load<std::uint32_t>(&coded[8 + 4 * i]) : coded.size();
    if (start > end || end > coded.size()) file.fail("damaged: runs lie outside their frame");
    expand_pack_bits(coded.subspan(start, end - start), segment, file);
    auto* const out = stored.data() + i / bytes * pixels * bytes + (bytes - 1 - i % bytes);
    if (is_packed) {
      spread_bits(segment.data(), 0, pixels_.size.pixels(), out);
    } else {
      for (std::size_t p = 0; p < pixels; ++p) out[p * bytes] = segment[p];
    }
  }
  return stored;
}

stored_frame pixel_data::read_picture(reader_factory* open, std::vector<std::byte> coded) const {
  auto request = request_;
  request.file = std::make_shared<input_file>(request_.file->name(), std::move(coded));
  auto const reader = open(request);
  auto const image = read_frame(*reader).value();
  auto const& channels = image.header.layout.channels;
  auto const fits = [&](auto const& each) { return size_of(each.type) <= pixels_.sample_bytes(); };
  if (image.header.size != pixels_.size || std::ssize(channels) != pixels_.channels ||
      !std::all_of(channels.begin(), channels.end(), fits) || reader->next_frame()) {
    request_.file->fail("damaged: a compressed frame is not what the header describes");
  }
  auto stored = blank(true);
  for (std::size_t i = 0; i < channels.size(); ++i) {
    gather(image, channels[i], pixels_.sample_bytes(),
           stored.data() + i * pixels_.size.pixels() * pixels_.sample_bytes());
  }
  stored.is_rgb = open == open_jpeg && channels.size() == 3;
  // Signed samples are sometimes coded as unsigned ones, and then still need their sign.
  stored.has_spare_bits = pixels_.is_signed && is_unsigned(channels[0].type);
  return stored;
}

}  // namespace pxcmp::io::dicom
