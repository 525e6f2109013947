#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <span>

#include "core/byte_buffer.hpp"
#include "core/side_thread.hpp"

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
  deflate_queue(deflate_queue const&) = delete;
  deflate_queue& operator=(deflate_queue const&) = delete;
  ~deflate_queue();

  void add(std::span<std::byte const> bytes);
  void finish();

 private:
  struct piece {
    piece();
    /// Sets `packed_size`, which stays 0 if the library fails.
    void compress();

    byte_buffer raw;
    byte_buffer packed;
    byte_buffer workspace;
    std::size_t raw_size = 0;
    std::size_t packed_size = 0;
    bool is_first = false;
    bool is_last = false;
    bool is_done = false;
  };

  void submit(bool is_last);
  /// Passes on the oldest piece, working on the queue while it waits for that.
  void drain_one();
  void compress_next(std::unique_lock<std::mutex>& lock);
  void help();

  sink output_;
  std::size_t threads_;
  std::uint32_t checksum_ = 1;
  /// The caller's alone. The piece being filled comes first, and then spare ones.
  std::list<piece> open_;
  /// Submitted, oldest first. Only the caller adds and removes.
  std::list<piece> queued_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<piece*> unclaimed_;
  bool closing_ = false;
  /// Last, so that they are joined first.
  std::list<side_thread> helpers_;
};

}  // namespace pxcmp::write
