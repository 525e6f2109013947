#pragma once

#include <cstdarg>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <tiffio.h>

#include "io/input_file.hpp"
#include "io/tiff/checked_inflater.hpp"
#include "io/tiff/directory_entries.hpp"

namespace pxcmp::io::tiff {

/// A libtiff handle whose complaints become `file_error`s. One thread at a time.
class tiff_file {
 public:
  explicit tiff_file(input_file& file);
  tiff_file(tiff_file const&) = delete;
  tiff_file& operator=(tiff_file const&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }
  [[nodiscard]] input_file& file() const { return file_; }

  /// Makes the directory at `offset` the current page.
  void select(std::uint64_t offset);

  [[nodiscard]] directory_entries entries(std::uint64_t offset) const {
    return {file_, offset, TIFFIsBigTIFF(get()) != 0, TIFFIsBigEndian(get()) != 0};
  }

  /// The end of the furthest directory or tag read so far.
  [[nodiscard]] std::uint64_t furthest_read() const { return furthest_read_; }

  /// A tag with a single value of this type, or its default, or `fallback`.
  template <class Value>
  [[nodiscard]] Value tag(std::uint32_t id, Value fallback = {}) const {
    TIFFGetFieldDefaulted(get(), id, &fallback);
    return fallback;
  }

  /// A tag with any number of values, which libtiff counts in a `Count`.
  template <class Count, class Value>
  [[nodiscard]] std::span<Value const> list(std::uint32_t id) const {
    Count count = 0;
    Value* values = nullptr;
    TIFFGetField(get(), id, &count, &values);
    return {values, count};
  }

  /// The samples of a pixel that lie together: all, or 1 if each has a plane.
  [[nodiscard]] int interleaved_samples() const;

  /// The predictor that libtiff is to undo.
  [[nodiscard]] std::uint16_t predictor() const;

  [[nodiscard]] bool holds_lossless_jpeg() const { return holds_lossless_jpeg_; }

  /// Fills `out` with a strip or tile.
  void decode(std::uint32_t chunk, std::span<std::byte> out);

 private:
  static tmsize_t read_bytes(thandle_t handle, void* out, tmsize_t size);
  static toff_t seek(thandle_t handle, toff_t offset, int whence);
  static int on_error(TIFF* tiff, void* handle, char const* module, char const* format,
                      va_list arguments);
  static int on_warning(TIFF* tiff, void* handle, char const* module, char const* format,
                        va_list arguments);
  void prepare_page();
  [[nodiscard]] bool has_common_float_predictor() const;
  [[nodiscard]] std::uint64_t row_bytes() const;
  void check(bool succeeded);
  void decode_deflate(std::uint32_t chunk, std::span<std::byte> out);
  void decode_lossless(std::uint32_t chunk, std::span<std::byte> out);
  void probe(std::uint32_t chunk, std::span<std::byte> out);
  void decode_unprobed(std::uint32_t chunk, std::span<std::byte> out);

  input_file& file_;
  std::uint64_t size_;
  std::uint64_t position_ = 0;
  std::uint64_t furthest_read_ = 0;
  bool undoes_float_predictor_ = false;
  bool holds_lossless_jpeg_ = false;
  bool decoding_ = false;
  bool ran_past_end_ = false;
  std::string complaint_;
  std::exception_ptr exception_;
  checked_inflater inflater_;
  byte_buffer raw_;
  std::vector<std::uint8_t> row_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace pxcmp::io::tiff
