#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <span>

#include "core/byte_buffer.hpp"
#include "os/ordered_queue.hpp"

namespace pxcmp::write {

/// Makes a zlib stream, compressing pieces of it on several threads while the caller makes more.
///
/// The same input need not give the same stream: ISA-L's matches vary with its state's address.
class deflate_queue {
 public:
  /// Gets the stream part by part, on the caller's thread.
  using sink = std::function<void(std::span<std::byte const>)>;

  /// `threads` includes the caller's. The others start when the first piece is full.
  deflate_queue(sink output, int threads);

  void add(std::span<std::byte const> bytes);
  void finish();

 private:
  struct piece {
    piece();
    /// Sets `packed_size`, and returns this piece.
    piece* compress();

    byte_buffer raw;
    byte_buffer packed;
    byte_buffer workspace;
    std::size_t raw_size = 0;
    std::size_t packed_size = 0;
    bool is_first = false;
    bool is_last = false;
  };

  /// Waits for the oldest piece, passes it on, and returns it empty.
  piece& send_oldest();

  sink output_;
  std::uint32_t checksum_ = 1;
  std::list<piece> pieces_ = std::list<piece>(1);
  piece* filling_ = &pieces_.front();
  executor threads_;
  ordered_queue<piece*> queue_;
};

}  // namespace pxcmp::write
