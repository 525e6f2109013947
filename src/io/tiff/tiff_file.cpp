#include "io/tiff/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <new>
#include <string_view>

#include <fmt/core.h>

#include "io/tiff/float_predictor.hpp"
#include "io/tiff/lossless_jpeg.hpp"

namespace pxcmp::io::tiff {
namespace {

std::string one_line(char const* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  std::replace(text.begin(), text.end(), '\n', ' ');
  return text.data();
}

bool is_deflate(std::uint16_t compression) {
  return compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE;
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::any_of(phrases.begin(), phrases.end(),
                     [text](auto phrase) { return text.find(phrase) != std::string_view::npos; });
}

}  // namespace

tiff_file::tiff_file(input_file& file) : file_{file}, size_{file.size()} {
  std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> const options{TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree};
  if (!options) throw std::bad_alloc{};
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  tiff_.reset(TIFFClientOpenExt(
      "TIFF", "rm", this, read_bytes, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; },
      seek, [](thandle_t) { return 0; },
      [](thandle_t handle) -> toff_t { return static_cast<tiff_file*>(handle)->size_; }, nullptr,
      nullptr, options.get()));
  check(tiff_ != nullptr);
  prepare_page();
}

void tiff_file::select(std::uint64_t offset) {
  if (offset == TIFFCurrentDirOffset(get())) return;
  decoding_ = false;
  check(TIFFSetSubDirectory(get(), offset) == 1);
  prepare_page();
}

void tiff_file::prepare_page() {
  auto const compression = tag<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) {
    file_.fail(fmt::format("the installed libtiff cannot decode compression {}", compression));
  }
  if (compression == COMPRESSION_JPEG &&
      tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
    TIFFSetField(get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  } else if (compression == COMPRESSION_SGILOG || compression == COMPRESSION_SGILOG24) {
    TIFFSetField(get(), TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
  }
  auto const start = TIFFGetStrileOffset(get(), 0);
  holds_lossless_jpeg_ = (compression == COMPRESSION_JPEG || compression == COMPRESSION_OJPEG) &&
                         is_lossless_jpeg(file_, start, start + TIFFGetStrileByteCount(get(), 0));
  undoes_float_predictor_ = has_common_float_predictor();
  if (undoes_float_predictor_) TIFFSetField(get(), TIFFTAG_PREDICTOR, PREDICTOR_NONE);
}

std::uint16_t tiff_file::predictor() const {
  // Only a codec that has predictors may be asked for one.
  auto const compression = tag<std::uint16_t>(TIFFTAG_COMPRESSION);
  bool const may_predict = is_deflate(compression) || compression == COMPRESSION_LZW ||
                           compression == COMPRESSION_ZSTD || compression == COMPRESSION_LZMA;
  return may_predict ? tag<std::uint16_t>(TIFFTAG_PREDICTOR) : PREDICTOR_NONE;
}

bool tiff_file::has_common_float_predictor() const {
  auto const bits = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  return predictor() == PREDICTOR_FLOATINGPOINT && TIFFIsByteSwapped(get()) == 0 &&
         (bits == 16 || bits == 32) && interleaved_samples() <= 4;
}

int tiff_file::interleaved_samples() const {
  bool const is_planar = tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  return is_planar ? 1 : tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
}

std::uint64_t tiff_file::row_bytes() const {
  return TIFFIsTiled(get()) != 0 ? TIFFTileRowSize64(get()) : TIFFScanlineSize64(get());
}

void tiff_file::decode(std::uint32_t chunk, std::span<std::byte> out) {
  auto const stored = TIFFGetStrileByteCount(get(), chunk);
  auto const compression = tag<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (compression == COMPRESSION_NONE && stored < out.size()) {
    file_.fail("a strip or tile is shorter than its pixels");
  }
  if (holds_lossless_jpeg_) return decode_lossless(chunk, out);
  if (is_deflate(compression)) {
    decode_deflate(chunk, out);
  } else {
    if (stored < out.size() / 64) probe(chunk, out);
    decode_unprobed(chunk, out);
  }
  if (!undoes_float_predictor_) return;
  auto const step = row_bytes();
  int const bytes = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) / 8;
  int const samples = interleaved_samples();
  for (; step > 0 && out.size() >= step; out = out.subspan(step)) {
    undo_float_predictor({reinterpret_cast<std::uint8_t*>(out.data()), step}, bytes, samples, row_);
  }
}

void tiff_file::decode_deflate(std::uint32_t chunk, std::span<std::byte> out) {
  auto const apply_fill_order = [this](std::span<std::byte> bytes) {
    if (tag<std::uint16_t>(TIFFTAG_FILLORDER) != FILLORDER_LSB2MSB) return;
    TIFFReverseBits(reinterpret_cast<std::uint8_t*>(bytes.data()), std::ssize(bytes));
  };
  file_.read_exactly(TIFFGetStrileOffset(get(), chunk),
                     raw_.reset(TIFFGetStrileByteCount(get(), chunk)));
  apply_fill_order(raw_.bytes());
  // Some writers pad the last strip to the full number of rows.
  auto const full = TIFFIsTiled(get()) != 0
                        ? 0
                        : TIFFVStripSize64(get(), tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP));
  complaint_.clear();
  auto const stream =
      inflater_.restate(raw_.bytes(), out.size(), std::max<std::size_t>(full, out.size()));
  if (stream.empty()) {
    file_.fail(fmt::format("damaged TIFF: strip or tile {} does not inflate", chunk));
  }
  apply_fill_order(stream);
  check(TIFFReadFromUserBuffer(get(), chunk, stream.data(), std::ssize(stream), out.data(),
                               std::ssize(out)) == 1);
}

/// Leaves the samples as libtiff would: words in the machine's order, and other depths packed.
void tiff_file::decode_lossless(std::uint32_t chunk, std::span<std::byte> out) {
  int const bits = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  auto const width =
      tag<std::uint32_t>(TIFFIsTiled(get()) != 0 ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH);
  auto const row_samples = std::size_t{width} * interleaved_samples();
  auto const rows = out.size() / ((row_samples * bits + 7) / 8);
  auto const start = TIFFGetStrileOffset(get(), chunk);
  auto const samples = decode_lossless_jpeg(
      file_, start, start + TIFFGetStrileByteCount(get(), chunk), rows * row_samples);
  if (bits == 16) {
    std::memcpy(out.data(), samples.data(), out.size());
    return;
  }
  if (std::ranges::max(samples) >> bits != 0)
    file_.fail("damaged TIFF: a sample exceeds its depth");
  auto* next = out.data();
  for (std::size_t y = 0; y < rows; ++y) {
    std::uint32_t pending = 0;
    int count = 0;
    for (auto const sample : std::span{samples}.subspan(y * row_samples, row_samples)) {
      pending = pending << bits | sample;
      for (count += bits; count >= 8; count -= 8)
        *next++ = static_cast<std::byte>(pending >> (count - 8));
    }
    if (count > 0) *next++ = static_cast<std::byte>(pending << (8 - count));
  }
}

/// Some codecs fill the whole buffer before they report that the data ran out, so a few bytes that
/// claim to be a huge chunk are first asked for ever larger parts of it.
void tiff_file::probe(std::uint32_t chunk, std::span<std::byte> out) {
  constexpr std::uint64_t first_bytes = 4 << 20;
  constexpr std::uint64_t row_group = 4;  // The most rows that share chroma samples.
  auto const step = row_group * row_bytes();
  if (step == 0) return;
  for (auto bytes = std::max(first_bytes / step, std::uint64_t{1}) * step; 4 * bytes < out.size();
       bytes *= 4) {
    decode_unprobed(chunk, out.first(bytes));
  }
}

void tiff_file::decode_unprobed(std::uint32_t chunk, std::span<std::byte> out) {
  decoding_ = true;
  auto const size = static_cast<tmsize_t>(out.size());
  auto* const read = TIFFIsTiled(get()) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  bool const filled = read(get(), chunk, out.data(), size) == size;
  // Fax and JPEG make up what is missing, and merely complain.
  check(filled && complaint_.empty());
}

void tiff_file::check(bool succeeded) {
  if (exception_) std::rethrow_exception(exception_);
  // libtiff skips a tag that it cannot read.
  if (ran_past_end_) file_.fail_cut_short();
  // It also says "out of memory" of a size that it finds senseless.
  if (!succeeded && errno == ENOMEM &&
      mentions(complaint_, {"No space for", "of memory", "enough memory"})) {
    throw std::bad_alloc{};
  }
  if (!succeeded) {
    file_.fail("damaged TIFF: " + (complaint_.empty() ? "cannot be decoded" : complaint_));
  }
  complaint_.clear();
}

tmsize_t tiff_file::read_bytes(thandle_t handle, void* out, tmsize_t size) {
  auto& self = *static_cast<tiff_file*>(handle);
  try {
    auto const wanted = static_cast<std::size_t>(size);
    auto const count = self.position_ < self.size_
                           ? self.file_.read(self.position_, {static_cast<std::byte*>(out), wanted})
                           : 0;
    self.position_ += count;
    self.furthest_read_ = std::max(self.furthest_read_, self.position_);
    self.ran_past_end_ = self.ran_past_end_ || count < wanted;
    return static_cast<tmsize_t>(count);
  } catch (...) {
    self.exception_ = std::current_exception();
    return -1;
  }
}

toff_t tiff_file::seek(thandle_t handle, toff_t offset, int whence) {
  auto& self = *static_cast<tiff_file*>(handle);
  auto const base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.position_ : self.size_;
  return self.position_ = base + offset;
}

int tiff_file::on_error(TIFF* /*tiff*/, void* handle, char const* /*module*/, char const* format,
                        va_list arguments) {
  auto& self = *static_cast<tiff_file*>(handle);
  if (self.complaint_.empty()) self.complaint_ = one_line(format, arguments);
  return 1;  // Handled: the process-wide handlers, which print, are not called.
}

int tiff_file::on_warning(TIFF* /*tiff*/, void* handle, char const* /*module*/, char const* format,
                          va_list arguments) {
  auto& self = *static_cast<tiff_file*>(handle);
  auto const text = one_line(format, arguments);
  if (mentions(text, {"IO error"})) self.ran_past_end_ = true;
  bool const loses_nothing =
      mentions(text, {"Old-style", "old-style", "extraneous bytes", "size exceeds expected",
                      "progressive mode", "ubsampling", "unknown JFIF revision"});
  if (self.decoding_ && !loses_nothing && self.complaint_.empty()) self.complaint_ = text;
  return 1;
}

}  // namespace pxcmp::io::tiff
