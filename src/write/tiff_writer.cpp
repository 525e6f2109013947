// The module that encodes TIFF. OpenCV has no unsigned 32-bit samples, and does not mark alpha.

#include "write/tiff_writer.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <memory>

#include <tiffio.h>

#include "core/module.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::write {
namespace {

/// A file in memory, with the functions through which libtiff uses it.
struct memory_file {
  std::vector<std::byte> bytes;
  std::size_t position = 0;
  std::array<char, 200> failure{};

  static memory_file& of(void* handle) { return *static_cast<memory_file*>(handle); }

  static tmsize_t write(thandle_t handle, void* data, tmsize_t count) {
    auto& file = of(handle);
    try {
      file.bytes.resize(std::max(file.bytes.size(), file.position + count));
    } catch (std::bad_alloc const&) {
      return -1;
    }
    std::memcpy(file.bytes.data() + file.position, data, count);
    file.position += count;
    return count;
  }

  static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    auto& file = of(handle);
    auto const base = whence == SEEK_CUR ? file.position : whence == SEEK_END ? size(handle) : 0;
    return file.position = base + offset;
  }

  static toff_t size(thandle_t handle) { return of(handle).bytes.size(); }

  static int note_failure(TIFF* /*tiff*/, void* handle, char const* /*function*/,
                          char const* format, va_list values) {
    std::vsnprintf(of(handle).failure.data(), of(handle).failure.size(), format, values);
    return 1;
  }
};

using tiff_handle = std::unique_ptr<TIFF, void (*)(TIFF*)>;

tiff_handle create(memory_file& file, bool is_big) {
  std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> const options{TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree};
  if (!options) throw std::bad_alloc{};
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), memory_file::note_failure, &file);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), memory_file::note_failure, &file);
  return {
      TIFFClientOpenExt(
          "TIFF", is_big ? "w8" : "w", &file, [](thandle_t, void*, tmsize_t) { return tmsize_t{}; },
          memory_file::write, memory_file::seek, [](thandle_t) { return 0; }, memory_file::size,
          nullptr, nullptr, options.get()),
      TIFFClose};
}

bool set_fields(TIFF* tiff, extent size, pixel_format format) {
  constexpr std::int64_t bytes_in_a_strip = 256 << 10;
  auto const set = [tiff](std::uint32_t tag, std::int64_t value) {
    return TIFFSetField(tiff, tag, static_cast<std::uint32_t>(value)) == 1;
  };
  std::uint16_t const alpha = EXTRASAMPLE_UNASSALPHA;
  auto const strip_rows = bytes_in_a_strip / (size.width * format.pixel_bytes());
  return set(TIFFTAG_IMAGEWIDTH, size.width) && set(TIFFTAG_IMAGELENGTH, size.height) &&
         set(TIFFTAG_SAMPLESPERPIXEL, format.channels) &&
         set(TIFFTAG_BITSPERSAMPLE, 8 * size_of(format.sample)) &&
         set(TIFFTAG_SAMPLEFORMAT, is_float(format.sample)      ? SAMPLEFORMAT_IEEEFP
                                   : is_unsigned(format.sample) ? SAMPLEFORMAT_UINT
                                                                : SAMPLEFORMAT_INT) &&
         set(TIFFTAG_PHOTOMETRIC, format.channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB) &&
         set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
         set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE) &&
         set(TIFFTAG_ROWSPERSTRIP, std::clamp<std::int64_t>(strip_rows, 1, size.height)) &&
         (format.channels % 2 == 1 || TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha) == 1);
}

std::vector<std::byte> encode(frame const& image, pixel_format format) {
  // A plain TIFF ends at 4 GiB, and noise grows a little when it is deflated.
  constexpr std::int64_t most_plain_bytes = std::int64_t{3} << 30;
  auto const size = image.header.size;
  auto const [data, stride] = image.pixels.planes.front();
  memory_file file;
  auto tiff = create(file, size.pixels() * format.pixel_bytes() > most_plain_bytes);
  bool is_sound = tiff && set_fields(tiff.get(), size, format);
  std::vector<std::byte> row(size.width * format.pixel_bytes());  // libtiff may write to it.
  for (std::uint32_t y = 0; is_sound && y < size.height; ++y) {
    std::memcpy(row.data(), data + y * stride, row.size());
    is_sound = TIFFWriteScanline(tiff.get(), row.data(), y, 0) == 1;
  }
  if (!is_sound || TIFFFlush(tiff.get()) != 1) {
    throw error{std::string{"libtiff cannot encode it: "} + file.failure.data()};
  }
  tiff.reset();
  return std::move(file.bytes);
}

}  // namespace
}  // namespace pxcmp::write

PXCMP_MODULE_ENTRY(pxcmp::write::encode)
