#include "io/jpeg/decompressor.hpp"

#include <algorithm>
#include <array>
#include <new>

#include <fmt/core.h>

namespace pxcmp::io::jpeg {
namespace {

constexpr std::size_t window_bytes = 64 << 10;
/// Each scan may cost a pass over the whole image for a few bytes. Real files have about ten.
constexpr int max_scans = 500;

/// Whether the samples are all there in spite of the warning.
bool is_harmless(int warning) {
  return warning == JWRN_EXTRANEOUS_DATA || warning == JWRN_JFIF_MAJOR ||
         warning == JWRN_ADOBE_XFORM || warning == JWRN_NOT_SEQUENTIAL || warning == JWRN_BOGUS_ICC;
}

}  // namespace

decompressor::decompressor(input_file& file)
    : jpeg_decompress_struct{}, file_{&file}, window_{window_bytes} {
  client_data = this;
  connect_errors();
  jpeg_create_decompress(this);
  connect_source();
#ifdef PXCMP_JPEG_HOOKS
  connect_memory();
#endif
  // libjpeg reports its progress before each row of MCUs, and so before each scan's first.
  progress_.progress_monitor = [](j_common_ptr state) { owner(state).follow_scans(); };
  progress = &progress_;
}

decompressor::~decompressor() { jpeg_destroy_decompress(this); }

void decompressor::read_header(std::uint64_t start) {
  jpeg_abort_decompress(this);
  skip(start - position());
  scans_started_ = 0;
  jpeg_read_header(this, TRUE);
}

void decompressor::finish() {
  jpeg_finish_decompress(this);
#ifdef PXCMP_JPEG_HOOKS
  coefficients_ = {};
#endif
}

// libjpeg is made to be left in mid-call, and frees all that it holds when it is destroyed.
void decompressor::connect_errors() {
  err = jpeg_std_error(&errors_);
  errors_.error_exit = [](j_common_ptr state) { owner(state).fail(); };
  errors_.emit_message = [](j_common_ptr state, int level) {
    bool const is_warning = level < 0;
    if (is_warning && !is_harmless(state->err->msg_code)) owner(state).fail();
  };
}

void decompressor::connect_source() {
  source_.init_source = source_.term_source = [](j_decompress_ptr) {};
  source_.fill_input_buffer = [](j_decompress_ptr state) -> boolean {
    owner(state).fill_window();
    return TRUE;
  };
  source_.skip_input_data = [](j_decompress_ptr state, long count) {
    owner(state).skip(std::max(count, 0L));
  };
  source_.resync_to_restart = jpeg_resync_to_restart;
  src = &source_;
}

void decompressor::fail() {
  if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc{};
  std::array<char, JMSG_LENGTH_MAX> message{};
  errors_.format_message(reinterpret_cast<j_common_ptr>(this), message.data());
  file_->fail(fmt::format("cannot decode the JPEG: {}", message.data()));
}

void decompressor::follow_scans() {
  if (input_scan_number == scans_started_) return;
  scans_started_ = input_scan_number;
  if (scans_started_ > max_scans) {
    file_->fail(fmt::format("the JPEG is over the limit of {} scans", max_scans));
  }
#ifdef PXCMP_JPEG_HOOKS
  if (arith_code == FALSE) connect_huffman_decoder();
#endif
}

#ifdef PXCMP_JPEG_HOOKS
void decompressor::connect_memory() {
  mem->request_virt_barray = [](j_common_ptr state, int /*pool*/, boolean /*zeroed*/,
                                JDIMENSION width, JDIMENSION height, JDIMENSION /*window*/) {
    return owner(state).coefficients_.request(width, height);
  };
  mem->access_virt_barray = [](j_common_ptr state, jvirt_barray_ptr array, JDIMENSION top,
                               JDIMENSION count, boolean /*writable*/) {
    return owner(state).coefficients_.access(array, top, count);
  };
}

void decompressor::connect_huffman_decoder() {
  huffman_.start_scan();
  entropy->decode_mcu = [](j_decompress_ptr state, JBLOCKROW* blocks) -> boolean {
    owner(state).huffman_.decode_mcu(blocks);
    return TRUE;
  };
}
#endif

void decompressor::fill_window() {
  auto const count = file_->read_some(window_end_, window_.bytes());
  if (count == 0) file_->fail_cut_short();
  window_end_ += count;
  source_.next_input_byte = reinterpret_cast<JOCTET const*>(window_.data());
  source_.bytes_in_buffer = count;
}

void decompressor::skip(std::size_t count) {
  auto const in_window = std::min(count, source_.bytes_in_buffer);
  source_.next_input_byte += in_window;
  source_.bytes_in_buffer -= in_window;
  window_end_ += count - in_window;
}

}  // namespace pxcmp::io::jpeg
