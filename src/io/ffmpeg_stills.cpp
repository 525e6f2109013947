#include "io/ffmpeg_stills.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "core/module.hpp"
#include "io/parts/byte_reader.hpp"

namespace pxcmp::io {
namespace {

std::unique_ptr<source> open_with_ffmpeg(open_request const& request) {
  return load_module<reader_factory>("video_reader")(request);
}

/// Gives frames the orientation that FFmpeg passes over.
class oriented final : public source {
 public:
  oriented(std::unique_ptr<source> stored, int orientation)
      : stored_{std::move(stored)}, orientation_{orientation} {}

  std::optional<frame_header> next_frame() override {
    auto header = stored_->next_frame();
    if (header) header->orientation = orientation_;
    return header;
  }
  strip read_strip(byte_buffer& storage) override { return stored_->read_strip(storage); }
  [[nodiscard]] std::string description() const override { return stored_->description(); }

 private:
  std::unique_ptr<source> stored_;
  int orientation_;
};

bool is_plain_dpx(std::uint32_t descriptor, std::uint32_t bits, std::uint32_t packing) {
  bool const is_grey_or_rgb = descriptor == 6 || descriptor == 50 || descriptor == 51;
  bool const is_abgr_or_yuv =
      descriptor == 52 || descriptor == 100 || descriptor == 102 || descriptor == 103;
  if (bits == 8) return is_grey_or_rgb || is_abgr_or_yuv;
  return is_grey_or_rgb && ((bits == 10 && packing != 0) || bits == 12 || bits == 16) &&
         packing <= 2;
}

}  // namespace

std::unique_ptr<source> open_dpx(open_request const& request) {
  auto& file = *request.file;
  bool const is_little = file.holds(0, "XPDS");
  byte_reader in{file};
  // A field that is not stated is all ones, and is given as 0.
  auto const field = [&](std::uint64_t offset, int bytes) {
    in.seek(offset);
    auto const value = is_little ? in.little(bytes) : in.big(bytes);
    return value == 0xffff'ffffU >> (32 - 8 * bytes) ? 0 : value;
  };
  if (auto const elements = field(770, 2); elements > 1) {
    file.fail(fmt::format("unsupported DPX: it has {} image elements", elements));
  }
  if (field(780, 4) == 1 || field(806, 2) != 0 || field(812, 4) != 0) {
    file.fail("unsupported DPX: it has signed samples, run-length coding or padded lines");
  }
  if (!is_plain_dpx(field(800, 1), field(803, 1), field(804, 2))) {
    file.fail(fmt::format("unsupported DPX: descriptor {}, {} bits, packing {}", field(800, 1),
                          field(803, 1), field(804, 2)));
  }
  // FFmpeg's parser joins two files if the first ends within its first read.
  constexpr std::uint32_t first_read_bytes = 4096;
  if (auto const size = field(16, 4); size > 0 && size <= first_read_bytes) {
    request.check_no_second_file(size, is_little ? "XPDS" : "SDPX");
  }
  constexpr std::array as_in_exif{1, 2, 4, 3, 5, 6, 8, 7};
  auto const orientation = field(768, 2);
  if (orientation == 0 || orientation >= as_in_exif.size()) return open_with_ffmpeg(request);
  return std::make_unique<oriented>(open_with_ffmpeg(request), as_in_exif[orientation]);
}

std::unique_ptr<source> open_sgi(open_request const& request) {
  constexpr std::uint64_t header_bytes = 512;
  auto& file = *request.file;
  file.make_seekable();
  byte_reader in{file, 2};
  bool const has_runs = in.byte() != 0;
  std::uint64_t const sample_bytes = in.byte();
  auto const dimensions = in.big(2);
  extent const size{in.big(2), in.big(2)};
  auto const channels = in.big(2);
  in.seek(104);
  bool const is_mapped = in.big(4) != 0;
  request.check_size(size);
  if (dimensions < 2 || dimensions > 3 || channels == 2 || channels > 4 || is_mapped) {
    file.fail("unsupported SGI: it is not grey, RGB or RGBA in rows and columns");
  }
  // FFmpeg makes up the samples of a last row that ends early.
  std::uint64_t const rows = size.height * channels;
  auto end = header_bytes + (has_runs ? 0 : rows * size.width * sample_bytes);
  byte_reader starts{file, header_bytes};
  byte_reader lengths{file, header_bytes + 4 * rows};
  for (std::uint64_t i = 0; has_runs && i < rows; ++i) {
    end = std::max(end, starts.big_long(4) + lengths.big(4));
  }
  if (end > file.size()) file.fail_cut_short();
  request.check_no_second_file(end, "\x01\xda");
  return open_with_ffmpeg(request);
}

std::unique_ptr<source> open_xbm(open_request const& request) {
  request.file->make_seekable();
  // FFmpeg takes the first digit of a last byte that was cut for all of it.
  for (byte_reader in{*request.file}; in.byte() != '}';) {
  }
  return open_with_ffmpeg(request);
}

}  // namespace pxcmp::io
