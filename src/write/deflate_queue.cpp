#include "write/deflate_queue.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <isa-l/igzip_lib.h>

#include "pxcmp/error.hpp"

namespace pxcmp::write {
namespace {

/// Each piece starts with no history and new Huffman codes, which costs about 1% at this size.
constexpr std::size_t piece_bytes = std::size_t{384} << 10;
/// For the headers of stored blocks, and for zlib's own header and checksum.
constexpr std::size_t slack_bytes = 1024;
constexpr std::array zlib_header{std::byte{0x78}, std::byte{0x01}};
constexpr std::size_t checksum_bytes = 4;

/// One caller cannot make rows fast enough for more.
constexpr int most_threads = 6;

std::uint8_t* as_chars(std::byte* bytes) { return reinterpret_cast<std::uint8_t*>(bytes); }

}  // namespace

deflate_queue::piece::piece()
    : raw{piece_bytes}, packed{piece_bytes + slack_bytes}, workspace{ISAL_DEF_LVL1_DEFAULT} {}

deflate_queue::piece* deflate_queue::piece::compress() {
  auto const start = is_first ? zlib_header.size() : 0;
  std::copy_n(zlib_header.begin(), start, packed.data());
  isal_zstream stream;
  isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = as_chars(workspace.data());
  stream.level_buf_size = workspace.size();
  // A full flush ends the piece on a whole byte, so that the next can follow it.
  stream.flush = is_last ? NO_FLUSH : FULL_FLUSH;
  stream.end_of_stream = is_last ? 1 : 0;
  stream.next_in = as_chars(raw.data());
  stream.avail_in = raw_size;
  stream.next_out = as_chars(packed.data() + start);
  stream.avail_out = packed.size() - start - checksum_bytes;
  if (isal_deflate_stateless(&stream) != COMP_OK) throw error{"compression failed"};
  packed_size = start + stream.total_out;
  return this;
}

deflate_queue::deflate_queue(sink output, int threads)
    : output_{std::move(output)},
      threads_{std::min(threads, most_threads)},
      queue_{threads_, {.helpers = threads_.threads() - 1, .width = threads_.threads()}} {
  filling_->is_first = true;
}

void deflate_queue::add(std::span<std::byte const> bytes) {
  while (!bytes.empty()) {
    if (filling_->raw_size == piece_bytes) {
      queue_.push([full = filling_] { return full->compress(); });
      // Enough that no helper runs dry while the caller compresses a piece itself.
      bool const has_enough = std::ssize(queue_) > 3 * (threads_.threads() - 1);
      filling_ = has_enough ? &send_oldest() : &pieces_.emplace_back();
    }
    auto& filling = *filling_;
    auto const count = std::min(bytes.size(), piece_bytes - filling.raw_size);
    auto* const to = filling.raw.data() + filling.raw_size;
    std::copy_n(bytes.data(), count, to);
    checksum_ = isal_adler32(checksum_, as_chars(to), count);
    filling.raw_size += count;
    bytes = bytes.subspan(count);
  }
}

void deflate_queue::finish() {
  filling_->is_last = true;
  queue_.push_for_self([last = filling_] { return last->compress(); });
  while (queue_.size() > 0) send_oldest();
}

deflate_queue::piece& deflate_queue::send_oldest() {
  auto& oldest = *queue_.pop();
  for (int shift = 24; oldest.is_last && shift >= 0; shift -= 8) {
    oldest.packed.data()[oldest.packed_size++] = static_cast<std::byte>(checksum_ >> shift);
  }
  output_(oldest.packed.bytes().first(oldest.packed_size));
  oldest.raw_size = 0;
  oldest.is_first = false;
  return oldest;
}

}  // namespace pxcmp::write
