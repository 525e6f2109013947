#include "io/jpeg/scan_bits.hpp"

#include <algorithm>

#include "io/jpeg/libjpeg.hpp"

namespace pxcmp::io::jpeg {
namespace {

constexpr std::ptrdiff_t batch_bytes = 16 << 10;
constexpr int marker_start = 0xff;

}  // namespace

scan_bits::scan_bits(jpeg_decompress_struct& jpeg)
    : jpeg_{&jpeg}, buffer_{batch_bytes + max_mcu_bytes} {
  // What lies past the data decides nothing, but a reader does load it.
  std::memset(buffer_.data(), 0, buffer_.size());
}

void scan_bits::restart() {
  end_ = buffer_.data();
  at_marker_ = false;
  reader_ = {.next = end_};
}

void scan_bits::top_up() {
  auto const kept = end_ - reader_.next;
  std::memmove(buffer_.data(), reader_.next, kept);
  reader_.next = buffer_.data();
  end_ = buffer_.data() + kept;

  auto& source = *jpeg_->src;
  auto* const limit = buffer_.data() + batch_bytes;
  while (end_ < limit && !at_marker_) {
    if (source.bytes_in_buffer == 0) source.fill_input_buffer(jpeg_);
    auto const most = std::min<std::size_t>(source.bytes_in_buffer, limit - end_);
    auto const* const stop =
        static_cast<JOCTET const*>(std::memchr(source.next_input_byte, marker_start, most));
    auto const count = stop != nullptr ? stop - source.next_input_byte : most;
    std::memcpy(end_, source.next_input_byte, count);
    end_ += count;
    source.next_input_byte += count;
    source.bytes_in_buffer -= count;
    if (stop == nullptr) continue;

    // Any number of FF bytes may come before a marker's code. The code 0 stands for FF itself.
    int code = marker_start;
    while (code == marker_start) code = next_byte();
    if (code == 0) *end_++ = std::byte{marker_start};
    jpeg_->unread_marker = code;
    at_marker_ = code != 0;
  }
}

int scan_bits::next_byte() {
  auto& source = *jpeg_->src;
  if (source.bytes_in_buffer == 0) source.fill_input_buffer(jpeg_);
  --source.bytes_in_buffer;
  return *source.next_input_byte++;
}

}  // namespace pxcmp::io::jpeg
