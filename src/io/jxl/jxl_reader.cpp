// The module that reads JPEG XL.

#include <algorithm>
#include <new>

#include <jxl/decode_cxx.h>
#include <jxl/thread_parallel_runner_cxx.h>
#include <jxl/version.h>

#include "core/module.hpp"
#include "io/colour_tags.hpp"
#include "io/parts/boxes.hpp"
#include "io/parts/isolated.hpp"
#include "io/parts/single_frame.hpp"
#include "io/parts/strips.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io {
namespace {

/// The older libjxl wants a pixel format, which it does not use, with each question about colour.
template <class Query, class... Rest>
bool ask_about_colour(Query* query, JxlDecoder const* decoder, Rest... rest) {
#if JPEGXL_NUMERIC_VERSION < JPEGXL_COMPUTE_NUMERIC_VERSION(0, 9, 0)
  return query(decoder, nullptr, JXL_COLOR_PROFILE_TARGET_ORIGINAL, rest...) == JXL_DEC_SUCCESS;
#else
  return query(decoder, JXL_COLOR_PROFILE_TARGET_ORIGINAL, rest...) == JXL_DEC_SUCCESS;
#endif
}

class jxl_decoder {
 public:
  jxl_decoder(open_request const& request, std::span<std::byte const> bytes)
      : request_{request},
        bytes_{bytes},
        threads_{JxlThreadParallelRunnerMake(nullptr, request.threads > 1 ? request.threads : 0)} {
    if (!decoder_ || !threads_) throw std::bad_alloc{};
    check(JxlDecoderSetParallelRunner(decoder_.get(), JxlThreadParallelRunner, threads_.get()));
    check(JxlDecoderSubscribeEvents(
        decoder_.get(), JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING | JXL_DEC_FULL_IMAGE));
    check(JxlDecoderSetInput(decoder_.get(), reinterpret_cast<std::uint8_t const*>(bytes.data()),
                             bytes.size()));
  }

  /// Integer samples come stretched to 8 or 16 bits.
  frame decode() {
    advance_to(JXL_DEC_BASIC_INFO);
    check(JxlDecoderGetBasicInfo(decoder_.get(), &info_));
    frame image{{.size = {info_.xsize, info_.ysize}}};
    request_.check_size(image.header.size);
    auto const format = exact_format();
    image.header.layout = layout_of(format);
    // libjxl's own samples have 4 bytes. Ours are held in the child, and again for the parent.
    request_.announce_memory(image.header.size, 4 * format.channels + 2 * format.pixel_bytes());
    advance_to(JXL_DEC_COLOR_ENCODING);
    image.header.colour_tags = colour_tags();

    advance_to(JXL_DEC_NEED_IMAGE_OUT_BUFFER);
    image.pixels = blank_frame(image.header);
    JxlPixelFormat const wanted{.num_channels = static_cast<std::uint32_t>(format.channels),
                                .data_type = format.sample == sample_type::u8    ? JXL_TYPE_UINT8
                                             : format.sample == sample_type::u16 ? JXL_TYPE_UINT16
                                                                                 : JXL_TYPE_FLOAT};
    check(JxlDecoderSetImageOutBuffer(decoder_.get(), &wanted, row_to_fill(image.pixels, 0),
                                      image.header.size.pixels() * format.pixel_bytes()));
    advance_to(JXL_DEC_FULL_IMAGE);
    advance_to(JXL_DEC_SUCCESS);
    request_.check_no_second_file(bytes_.size() - JxlDecoderReleaseInput(decoder_.get()),
                                  "\xff\x0a");
    for (auto& channel : image.header.layout.channels) {
      auto const bits = channel.name == alpha_name ? info_.alpha_bits : info_.bits_per_sample;
      if (channel.type == sample_type::u8) restore_depth<std::uint8_t>(image, channel, bits);
      if (channel.type == sample_type::u16) restore_depth<std::uint16_t>(image, channel, bits);
    }
    return image;
  }

 private:
  void check(JxlDecoderStatus found, JxlDecoderStatus expected = JXL_DEC_SUCCESS) const {
    if (found == JXL_DEC_NEED_MORE_INPUT) request_.file->fail_cut_short();
    if (found != expected) request_.file->fail("damaged JPEG XL: it cannot be decoded");
  }

  void advance_to(JxlDecoderStatus event) { check(JxlDecoderProcessInput(decoder_.get()), event); }

  [[nodiscard]] pixel_format exact_format() const {
    auto const& file = *request_.file;
    int const alphas = info_.alpha_bits > 0 ? 1 : 0;
    if (info_.have_animation != 0) file.fail("cannot compare animated JPEG XL");
    if (static_cast<int>(info_.num_extra_channels) > alphas) {
      file.fail("cannot compare JPEG XL with channels beyond colour and alpha");
    }
    auto const integer_bits =
        std::max(info_.exponent_bits_per_sample == 0 ? info_.bits_per_sample : 0,
                 info_.alpha_exponent_bits == 0 ? info_.alpha_bits : 0);
    bool const has_floats = info_.exponent_bits_per_sample + info_.alpha_exponent_bits > 0;
    if (integer_bits > 16) {
      file.fail("cannot compare JPEG XL with integers of over 16 bits exactly");
    }
    return {has_floats ? sample_type::f32 : unsigned_type(static_cast<int>(integer_bits)),
            static_cast<int>(info_.num_color_channels) + alphas};
  }

  /// Empty unless the file embeds a profile. For a colour space that it names, libjxl makes one up.
  [[nodiscard]] std::string colour_tags() const {
    JxlColorEncoding named{};
    std::size_t size = 0;
    if (ask_about_colour(JxlDecoderGetColorAsEncodedProfile, decoder_.get(), &named) ||
        !ask_about_colour(JxlDecoderGetICCProfileSize, decoder_.get(), &size)) {
      return {};
    }
    std::vector<std::uint8_t> profile(size);
    ask_about_colour(JxlDecoderGetColorAsICCProfile, decoder_.get(), profile.data(), size);
    return icc_tag(std::as_bytes(std::span{profile}));
  }

  /// Rounding takes stretched samples back to what was stored.
  template <class Sample>
  static void restore_depth(frame const& image, channel_layout& channel, std::uint32_t bits) {
    constexpr std::uint64_t full = Sample(~0U);
    std::uint64_t const max = (1U << bits) - 1;
    if (max >= full) return;
    auto const step = image.header.layout.planes[0].pixel_bytes;
    auto* sample = row_to_fill(image.pixels, 0) + channel.offset;
    for (auto left = image.header.size.pixels(); left > 0; --left, sample += step) {
      store(sample, static_cast<Sample>((load<Sample>(sample) * max + full / 2) / full));
    }
    channel.max = max;
  }

  open_request const& request_;
  std::span<std::byte const> bytes_;
  JxlThreadParallelRunnerPtr threads_;
  JxlDecoderPtr decoder_ = JxlDecoderMake(nullptr);
  JxlBasicInfo info_{};
};

/// libjxl stops after the first codestream, and so would miss both a cut and a second file.
void check_boxes(input_file& file) {
  if (count_boxes(read_boxes(file, 0, file.size()), "ftyp") > 1) {
    file.fail("cannot compare several JPEG XL files in a row");
  }
}

frame read_jxl(open_request const& request) {
  auto& file = *request.file;
  auto const bytes = file.read_all();
  if (!file.holds(0, "\xff\x0a")) check_boxes(file);
  // Debian's libjxl prints what it finds wrong, and aborts on some of it.
  return decode_isolated(request, [&](open_request const& own) {
    return jxl_decoder{own, bytes.bytes()}.decode();
  });
}

std::unique_ptr<source> open_jxl(open_request const& request) {
  return std::make_unique<single_frame>([request] { return read_jxl(request); },
                                        "JPEG XL (libjxl)");
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_jxl)
