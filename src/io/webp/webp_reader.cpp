// The module that reads WebP, still and animated.

#include <cerrno>
#include <cstring>
#include <new>
#include <utility>

#include <webp/decode.h>
#include <webp/demux.h>

#include "core/module.hpp"
#include "io/exif.hpp"
#include "io/parts/byte_reader.hpp"
#include "io/parts/strips.hpp"

namespace pxcmp::io {
namespace {

/// Reads as far as the RIFF header says, and so never to the end of an endless pipe.
byte_buffer read_riff(input_file& file) {
  constexpr std::uint64_t header_bytes = 8;
  auto const size = header_bytes + byte_reader{file, 4}.little(4);
  require_bytes(file, 0, size);
  byte_buffer bytes{size};
  file.read_exactly(0, bytes.bytes());
  return bytes;
}

class webp_source final : public source {
 public:
  explicit webp_source(open_request const& request)
      : request_{request},
        bytes_{read_riff(*request.file)},
        data_{reinterpret_cast<std::uint8_t const*>(bytes_.data()), bytes_.size()},
        chunks_{WebPDemux(&data_), WebPDemuxDelete} {
    if (!chunks_ || WebPDemuxGetFrame(chunks_.get(), 1, &first_) == 0) {
      fail("its chunks are not valid");
    }
    header_.size = {feature(WEBP_FF_CANVAS_WIDTH), feature(WEBP_FF_CANVAS_HEIGHT)};
    request.check_size(header_.size);
    header_.orientation = exif_orientation(chunk("EXIF"));
    header_.tags.colour.could_be_stated = true;
    header_.tags.colour.set_profile(chunk("ICCP"));
    bool const is_animated = (feature(WEBP_FF_FORMAT_FLAGS) & ANIMATION_FLAG) != 0;
    // A lossless image's own word on whether it uses alpha is only a hint.
    bool const is_opaque =
        !is_animated && first_.has_alpha == 0 && std::memcmp(first_.fragment.bytes, "VP8L", 4) != 0;
    header_.layout = layout_of(is_opaque ? rgb8 : rgba8);
    // Lossless data is decoded to a frame of libwebp's own, and an animation has two canvases.
    request.announce_memory(header_.size, is_animated ? 12 : 8);
    if (is_animated) start_animation();
  }

  std::optional<frame_header> next_frame() override {
    if (frames_started_++ >= first_.num_frames) {
      request_.check_no_second_file(bytes_.size(), "RIFF");
      return std::nullopt;
    }
    if (animation_) {
      auto const start = end_milliseconds_;
      errno = 0;
      if (WebPAnimDecoderGetNext(animation_.get(), &canvas_, &end_milliseconds_) == 0) {
        fail_unless_out_of_memory("a frame cannot be decoded");
      }
      header_.time = start / 1000.0;
      if (first_.num_frames > 1) {
        header_.tags.delay = {end_milliseconds_ / 1000.0 - *header_.time, 0.001};
        header_.tags.plays = feature(WEBP_FF_LOOP_COUNT);
      }
    }
    next_row_ = 0;
    return header_;
  }

  strip read_strip(byte_buffer& storage) override {
    if (!animation_) return decode_first_image(header_, storage);
    auto rows = blank_strip(header_, next_row_, storage);
    auto const stride = rows.planes[0].stride;
    std::memcpy(row_to_fill(rows, next_row_), canvas_ + next_row_ * stride, rows.rows * stride);
    next_row_ = rows.bottom();
    return rows;
  }

  [[nodiscard]] std::string description() const override { return "WebP (libwebp)"; }

 private:
  [[noreturn]] void fail(std::string const& cause) const {
    request_.file->fail("damaged WebP: " + cause);
  }

  /// The animation decoder gives no cause, so clear `errno` before calling it.
  [[noreturn]] void fail_unless_out_of_memory(std::string const& cause) const {
    if (errno == ENOMEM) throw std::bad_alloc{};
    fail(cause);
  }

  [[nodiscard]] std::uint32_t feature(WebPFormatFeature which) const {
    return WebPDemuxGetI(chunks_.get(), which);
  }

  [[nodiscard]] std::span<std::byte const> chunk(char const* name) const {
    WebPChunkIterator found{};
    if (WebPDemuxGetChunk(chunks_.get(), name, 1, &found) == 0) return {};
    return std::as_bytes(std::span{found.chunk.bytes, found.chunk.size});
  }

  strip decode_first_image(frame_header const& header, byte_buffer& storage) const {
    auto rows = blank_strip(header, 0, header.size.height, storage);
    WebPDecoderConfig config;
    if (WebPInitDecoderConfig(&config) == 0) request_.file->fail("libwebp has the wrong version");
    config.options.use_threads = request_.threads > 1 ? 1 : 0;
    config.output.colorspace = header.layout.channels.size() == 4 ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = {row_to_fill(rows, 0), static_cast<int>(rows.planes[0].stride),
                            storage.size()};
    auto status = WebPDecode(first_.fragment.bytes, first_.fragment.size, &config);
    // libwebp says this too when it cannot start its thread.
    if (status == VP8_STATUS_OUT_OF_MEMORY && std::exchange(config.options.use_threads, 0) != 0) {
      status = WebPDecode(first_.fragment.bytes, first_.fragment.size, &config);
    }
    if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc{};
    if (status == VP8_STATUS_UNSUPPORTED_FEATURE)
      request_.file->fail("this kind of WebP is not supported");
    if (status != VP8_STATUS_OK) fail("its pixels cannot be decoded");
    return rows;
  }

  void start_animation() {
    // The animation decoder clears its canvas before it looks at any data, so a claim that the
    // file's size makes doubtful is tested first.
    extent const first_size{first_.width, first_.height};
    check_coverage(*request_.file, header_.size, first_size.pixels());
    if (first_size.pixels() / 256 > static_cast<std::int64_t>(first_.fragment.size)) {
      byte_buffer scratch;
      decode_first_image({first_size, header_.layout}, scratch);
    }
    WebPAnimDecoderOptions options;
    if (WebPAnimDecoderOptionsInit(&options) == 0)
      request_.file->fail("libwebp has the wrong version");
    // No thread: one that could not start would be reported as a damaged frame.
    errno = 0;
    animation_.reset(WebPAnimDecoderNew(&data_, &options));
    if (!animation_) fail_unless_out_of_memory("its animation cannot be started");
  }

  open_request request_;
  byte_buffer bytes_;
  WebPData data_;
  std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> chunks_;
  std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> animation_{nullptr,
                                                                          WebPAnimDecoderDelete};
  WebPIterator first_{};
  frame_header header_;
  int frames_started_ = 0;
  int end_milliseconds_ = 0;
  /// The animation decoder's own.
  std::uint8_t* canvas_ = nullptr;
  std::int64_t next_row_ = 0;
};

std::unique_ptr<source> open_webp(open_request const& request) {
  return std::make_unique<webp_source>(request);
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_webp)
