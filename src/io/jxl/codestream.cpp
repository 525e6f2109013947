#include "io/jxl/codestream.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <new>

#include <jxl/version.h>

namespace pxcmp::io::jxl {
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

constexpr int max_threads = 16;

/// libjxl's own runner aborts where a thread cannot be started; the pool goes on with fewer.
JxlParallelRetCode run_in_pool(void* opaque, void* work, JxlParallelRunInit prepare,
                               JxlParallelRunFunction run, std::uint32_t start, std::uint32_t end) {
  auto& pool = *static_cast<executor*>(opaque);
  int const threads = std::min(pool.threads(), max_threads);
  if (auto const failure = prepare(work, threads); failure != 0) return failure;
  std::atomic next = start;
  pool.for_each(std::min<std::int64_t>(threads, end - start), [&](std::int64_t thread) {
    for (auto task = next++; task < end; task = next++) run(work, task, thread);
  });
  return 0;
}

JxlDecoderStatus set_input(JxlDecoder* decoder, std::span<std::byte const> bytes) {
  return JxlDecoderSetInput(decoder, reinterpret_cast<std::uint8_t const*>(bytes.data()),
                            bytes.size());
}

/// libjxl's numbers are H.273's, but for a white point of its own and a plain gamma.
colour_space_tags tags_of(JxlColorEncoding const& named) {
  constexpr int display_p3 = 12;
  colour_space_tags tags{.could_be_stated = true};
  if (named.color_space == JXL_COLOR_SPACE_RGB) {
    if (named.primaries == JXL_PRIMARIES_CUSTOM || named.white_point != JXL_WHITE_POINT_D65) {
      tags.end_points = {named.primaries_red_xy[0],   named.primaries_red_xy[1],
                         named.primaries_green_xy[0], named.primaries_green_xy[1],
                         named.primaries_blue_xy[0],  named.primaries_blue_xy[1],
                         named.white_point_xy[0],     named.white_point_xy[1]};
    } else {
      tags.primaries = named.primaries == JXL_PRIMARIES_P3 ? display_p3 : int{named.primaries};
    }
  }
  if (named.transfer_function == JXL_TRANSFER_FUNCTION_GAMMA) {
    tags.gamma = 1 / named.gamma;
  } else {
    tags.transfer = named.transfer_function;
  }
  return tags;
}

}  // namespace

codestream::codestream(open_request const& request, std::span<std::byte const> bytes, frames wanted,
                       int events)
    : request_{request}, bytes_{bytes} {
  if (!decoder_) throw std::bad_alloc{};
  check(JxlDecoderSetParallelRunner(get(), run_in_pool, &threads()));
  check(JxlDecoderSubscribeEvents(get(), JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING | events));
  check(JxlDecoderSetKeepOrientation(get(), JXL_TRUE));
  check(JxlDecoderSetRenderSpotcolors(get(), JXL_FALSE));
  check(JxlDecoderSetCoalescing(get(), wanted == frames::composed ? JXL_TRUE : JXL_FALSE));
  check(set_input(get(), bytes));
  check(advance(), JXL_DEC_BASIC_INFO);
  check(JxlDecoderGetBasicInfo(get(), &info_));
  request.check_size({info_.xsize, info_.ysize});
  check(advance(), JXL_DEC_COLOR_ENCODING);
}

colour_space_tags codestream::colour() const {
  JxlColorEncoding named{};
  if (ask_about_colour(JxlDecoderGetColorAsEncodedProfile, get(), &named)) return tags_of(named);
  std::size_t size = 0;
  ask_about_colour(JxlDecoderGetICCProfileSize, get(), &size);
  std::vector<std::uint8_t> profile(size);
  ask_about_colour(JxlDecoderGetColorAsICCProfile, get(), profile.data(), size);
  colour_space_tags tags{.could_be_stated = true};
  tags.set_profile(std::as_bytes(std::span{profile}));
  return tags;
}

JxlDecoderStatus codestream::advance() {
  errno = 0;
  auto const event = JxlDecoderProcessInput(get());
  if (event == JXL_DEC_NEED_MORE_INPUT) request_.file->fail_cut_short();
  if (event == JXL_DEC_ERROR && errno == ENOMEM) throw std::bad_alloc{};
  if (event == JXL_DEC_ERROR) check(event);
  return event;
}

void codestream::check(JxlDecoderStatus found, JxlDecoderStatus expected) const {
  // It has one status for both.
  if (found != expected) request_.file->fail("damaged JPEG XL, or newer than the installed libjxl");
}

void codestream::check_ending() {
  auto const end = bytes_.size() - JxlDecoderReleaseInput(get());
  request_.check_no_second_file(end, "\xff\x0a");
}

std::optional<std::vector<std::byte>> restore_jpeg(std::span<std::byte const> bytes) {
  auto const decoder = JxlDecoderMake(nullptr);
  if (!decoder) throw std::bad_alloc{};
  JxlDecoderSubscribeEvents(decoder.get(), JXL_DEC_JPEG_RECONSTRUCTION | JXL_DEC_FULL_IMAGE);
  set_input(decoder.get(), bytes);
  if (JxlDecoderProcessInput(decoder.get()) != JXL_DEC_JPEG_RECONSTRUCTION) return std::nullopt;
  std::vector<std::byte> jpeg;
  std::size_t written = 0;
  auto event = JXL_DEC_JPEG_NEED_MORE_OUTPUT;
  while (event == JXL_DEC_JPEG_NEED_MORE_OUTPUT) {
    jpeg.resize(2 * std::max(jpeg.size(), bytes.size()));
    JxlDecoderSetJPEGBuffer(decoder.get(), reinterpret_cast<std::uint8_t*>(&jpeg[written]),
                            jpeg.size() - written);
    event = JxlDecoderProcessInput(decoder.get());
    written = jpeg.size() - JxlDecoderReleaseJPEGBuffer(decoder.get());
  }
  if (event != JXL_DEC_FULL_IMAGE) return std::nullopt;
  jpeg.resize(written);
  return jpeg;
}

}  // namespace pxcmp::io::jxl
