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

void deflate_queue::piece::compress() {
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
  packed_size = isal_deflate_stateless(&stream) == COMP_OK ? start + stream.total_out : 0;
}

deflate_queue::deflate_queue(sink output, int threads)
    : output_{std::move(output)}, threads_(std::min(threads, most_threads)) {
  open_.emplace_back().is_first = true;
}

deflate_queue::~deflate_queue() {
  std::scoped_lock const lock{mutex_};
  closing_ = true;
  changed_.notify_all();
}

void deflate_queue::add(std::span<std::byte const> bytes) {
  while (!bytes.empty()) {
    if (open_.front().raw_size == piece_bytes) submit(false);
    auto& filling = open_.front();
    auto const count = std::min(bytes.size(), piece_bytes - filling.raw_size);
    auto* const to = filling.raw.data() + filling.raw_size;
    std::copy_n(bytes.data(), count, to);
    checksum_ = isal_adler32(checksum_, as_chars(to), count);
    filling.raw_size += count;
    bytes = bytes.subspan(count);
  }
}

void deflate_queue::finish() {
  submit(true);
  while (!queued_.empty()) drain_one();
}

void deflate_queue::submit(bool is_last) {
  open_.front().is_last = is_last;
  queued_.splice(queued_.end(), open_, open_.begin());
  {
    std::scoped_lock const lock{mutex_};
    unclaimed_.push_back(&queued_.back());
  }
  changed_.notify_all();
  if (is_last) return;
  if (helpers_.size() + 1 < threads_) helpers_.emplace_back([this] { help(); });
  // Enough that no helper runs dry while the caller compresses a piece itself.
  if (queued_.size() > 3 * (threads_ - 1)) drain_one();
  if (open_.empty()) open_.emplace_back();
}

void deflate_queue::drain_one() {
  auto& oldest = queued_.front();
  for (std::unique_lock lock{mutex_}; !oldest.is_done;) {
    unclaimed_.empty() ? changed_.wait(lock) : compress_next(lock);
  }
  if (oldest.packed_size == 0) throw error{"compression failed"};
  for (int shift = 24; oldest.is_last && shift >= 0; shift -= 8) {
    oldest.packed.data()[oldest.packed_size++] = static_cast<std::byte>(checksum_ >> shift);
  }
  output_(oldest.packed.bytes().first(oldest.packed_size));
  oldest.raw_size = 0;
  oldest.is_first = oldest.is_done = false;
  open_.splice(open_.end(), queued_, queued_.begin());
}

void deflate_queue::compress_next(std::unique_lock<std::mutex>& lock) {
  auto& next = *unclaimed_.front();
  unclaimed_.pop_front();
  lock.unlock();
  next.compress();
  lock.lock();
  next.is_done = true;
  changed_.notify_all();
}

void deflate_queue::help() {
  for (std::unique_lock lock{mutex_}; !closing_;) {
    unclaimed_.empty() ? changed_.wait(lock) : compress_next(lock);
  }
}

}  // namespace pxcmp::write
