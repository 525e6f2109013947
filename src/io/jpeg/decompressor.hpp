#pragma once

#include <cstdint>

#include "io/input_file.hpp"
#include "io/jpeg/libjpeg.hpp"

#ifdef PXCMP_JPEG_HOOKS
#include "io/jpeg/block_arrays.hpp"
#include "io/jpeg/huffman_decoder.hpp"
#endif

namespace pxcmp::io::jpeg {

/// libjpeg's decompressor, reading from an `input_file` and printing nothing.
///
/// Any call of libjpeg on it throws `file_error` for an error, or a warning that data was lost.
class decompressor : public jpeg_decompress_struct {
 public:
  explicit decompressor(input_file& file);
  decompressor(decompressor const&) = delete;
  decompressor& operator=(decompressor const&) = delete;
  ~decompressor();

  /// Leaves any current image, and reads the header of the one at `start`, which is not behind.
  void read_header(std::uint64_t start);

  /// After the last row: reads to the image's end, and frees what was held for it.
  void finish();

  /// Where in the file the next byte comes from.
  [[nodiscard]] std::uint64_t position() const { return window_end_ - source_.bytes_in_buffer; }

 private:
  template <class State>
  static decompressor& owner(State* state) {
    return *static_cast<decompressor*>(state->client_data);
  }
  void connect_errors();
  void connect_source();
  [[noreturn]] void fail();
  void follow_scans();
  void fill_window();
  void skip(std::size_t count);

  input_file* file_;
  jpeg_error_mgr errors_{};
  jpeg_source_mgr source_{};
  jpeg_progress_mgr progress_{};
  byte_buffer window_;
  std::uint64_t window_end_ = 0;
  int scans_started_ = 0;

#ifdef PXCMP_JPEG_HOOKS
  void connect_memory();
  void connect_huffman_decoder();

  block_arrays coefficients_;
  huffman_decoder huffman_{*this, *file_};
#endif
};

}  // namespace pxcmp::io::jpeg
