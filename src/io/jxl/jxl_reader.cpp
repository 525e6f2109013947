// The module that reads JPEG XL through FFmpeg, which silently drops later frames, extra channels
// and bits past 16. The header is read here, so that such files are refused.

#include <array>

#include "core/module.hpp"
#include "io/colour_tags.hpp"
#include "io/ffmpeg/frames.hpp"
#include "io/ffmpeg/still.hpp"
#include "io/rows/boxes.hpp"
#include "io/rows/byte_reader.hpp"
#include "io/rows/isolated.hpp"
#include "io/rows/single_frame.hpp"
#include "io/rows/strips.hpp"
#include "io/rows/unpack.hpp"

namespace pxcmp::io {
namespace {

/// The fields of ISO/IEC 18181-1, least significant bit first.
class field_reader {
 public:
  /// One of the four forms of a variable-length number.
  struct form {
    std::uint32_t base;
    int bits = 0;
  };

  explicit field_reader(byte_reader& in) : in_{in} {}

  std::uint32_t bits(int count) {
    for (; held_bits_ < count; held_bits_ += 8) held_ |= std::uint64_t{in_.byte()} << held_bits_;
    auto const value = held_ & ((std::uint64_t{1} << count) - 1);
    held_ >>= count;
    held_bits_ -= count;
    return static_cast<std::uint32_t>(value);
  }
  bool flag() { return bits(1) != 0; }
  std::uint32_t number(form a, form b, form c, form d) {
    auto const chosen = std::array{a, b, c, d}[bits(2)];
    return chosen.base + bits(chosen.bits);
  }

 private:
  byte_reader& in_;
  std::uint64_t held_ = 0;
  int held_bits_ = 0;
};

extent read_size(field_reader& in, bool is_preview = false) {
  constexpr std::array<extent, 7> ratios{
      {{1, 1}, {12, 10}, {4, 3}, {3, 2}, {16, 9}, {5, 4}, {2, 1}}};
  bool const in_eighths = in.flag();
  auto const side = [&]() -> std::int64_t {
    if (is_preview && in_eighths) return 8 * in.number({16}, {32}, {1, 5}, {33, 9});
    if (is_preview) return in.number({1, 6}, {65, 8}, {321, 10}, {1345, 12});
    return in_eighths ? 8 * (1 + in.bits(5)) : in.number({1, 9}, {1, 13}, {1, 18}, {1, 30});
  };
  auto const height = side();
  auto const ratio = in.bits(3);
  return {ratio == 0 ? side() : height * ratios[ratio - 1].width / ratios[ratio - 1].height,
          height};
}

std::uint32_t read_depth(field_reader& in, input_file const& file) {
  if (in.flag()) file.fail("cannot compare JPEG XL with float samples exactly");
  auto const bits = in.number({8}, {10}, {12}, {1, 6});
  if (bits > 16) file.fail("cannot compare JPEG XL with samples of more than 16 bits exactly");
  return bits;
}

struct jxl_header {
  extent size;
  std::uint32_t colour_bits = 8;
  std::uint32_t alpha_bits = 8;
};

std::uint64_t codestream_start(input_file& file) {
  if (file.holds(0, "\xff\x0a")) return 0;
  auto const boxes = read_boxes(file, 0, file.size());
  if (auto const* const whole = find_box(boxes, "jxlc")) return whole->start;
  auto const* const part = find_box(boxes, "jxlp");
  if (part == nullptr) file.fail_cut_short();
  // A part starts with its number. The first is never so short that the header is split.
  return part->start + 4;
}

jxl_header read_header(input_file& file) {
  constexpr std::size_t signature_bytes = 2;
  byte_reader bytes{file, codestream_start(file) + signature_bytes};
  field_reader in{bytes};
  jxl_header header{read_size(in)};
  if (in.flag()) return header;  // All defaults.
  if (in.flag()) {
    in.bits(3);  // The orientation, which libjxl applies.
    if (in.flag()) read_size(in);
    if (in.flag()) read_size(in, true);
    if (in.flag()) file.fail("cannot compare animated JPEG XL: only its first frame would be read");
  }
  header.colour_bits = read_depth(in, file);
  in.flag();  // Whether 16-bit buffers suffice.
  auto const extra_channels = in.number({0}, {1}, {2, 4}, {1, 12});
  bool const is_described = extra_channels == 1 && !in.flag();
  constexpr std::uint32_t alpha_type = 0;
  if (extra_channels > 1 || (is_described && in.number({0}, {1}, {2, 4}, {18, 6}) != alpha_type)) {
    file.fail("cannot compare JPEG XL with channels beyond colour and alpha");
  }
  if (is_described) header.alpha_bits = read_depth(in, file);
  if (header.colour_bits <= 8 && header.alpha_bits > 8) {
    file.fail("cannot compare JPEG XL whose alpha is deeper than its colour exactly");
  }
  return header;
}

/// libjxl stretches samples to 8 or 16 bits; rounding takes them back to what was stored.
template <class Sample>
void restore_depth(frame& image, channel_layout& channel, std::uint32_t bits) {
  std::uint64_t const max = (1U << bits) - 1;
  if (max >= channel.max) return;
  auto const step = image.header.layout.planes[channel.plane].pixel_bytes;
  for (std::int64_t y = 0; y < image.header.size.height; ++y) {
    auto* sample = row_to_fill(image.pixels, y, channel.plane) + channel.offset;
    for (std::int64_t x = 0; x < image.header.size.width; ++x, sample += step) {
      constexpr std::uint64_t full = Sample(~0U);
      store(sample, static_cast<Sample>((load<Sample>(sample) * max + full / 2) / full));
    }
  }
  channel.max = max;
}

std::unique_ptr<source> open_jxl(open_request const& request) {
  auto& file = *request.file;
  auto const header = read_header(file);
  request.check_size(header.size);
  auto const bytes = file.read_all();
  ffmpeg::log_capture log{file};
  // Debian's libjxl prints what it finds wrong, and aborts on some of it.
  auto image = decode_isolated(file, [&] {
    av_log_set_callback(nullptr);  // The router has a lock.
    ffmpeg::coded_still const still{AV_CODEC_ID_JPEGXL, {}, bytes.bytes(), header.size};
    auto picture = ffmpeg::decode_still(still, log, request.threads);
    auto const* const profile = av_frame_get_side_data(picture.get(), AV_FRAME_DATA_ICC_PROFILE);
    auto const tags =
        profile != nullptr ? icc_tag(std::as_bytes(std::span{profile->data, profile->size})) : "";
    auto decoded = ffmpeg::to_frame(std::move(picture), file);
    decoded.header.colour_tags = tags;
    return decoded;
  });
  for (auto& channel : image.header.layout.channels) {
    auto const bits = channel.name == alpha_name ? header.alpha_bits : header.colour_bits;
    if (channel.type == sample_type::u8) restore_depth<std::uint8_t>(image, channel, bits);
    if (channel.type == sample_type::u16) restore_depth<std::uint16_t>(image, channel, bits);
  }
  return std::make_unique<single_frame>(std::move(image), "JPEG XL (FFmpeg)");
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_jxl)
