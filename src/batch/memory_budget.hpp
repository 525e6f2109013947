#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "pxcmp/options.hpp"

namespace pxcmp::batch {

/// Bytes that several pairs share. Together they never hold more than the budget and one pair.
class memory_budget {
 public:
  explicit memory_budget(std::int64_t bytes) : free_{bytes} {}

  /// One pair's part, given back when it is destroyed.
  class claim {
   public:
    explicit claim(memory_budget& budget) : budget_{budget} {}
    claim(claim const&) = delete;
    claim& operator=(claim const&) = delete;
    ~claim();

    /// Waits until the pair may hold this much in all. Any thread may call it.
    void raise_to(std::int64_t bytes);

    /// `reading`, with the claim raised before each frame, after its own `before_frame`.
    [[nodiscard]] read_options watching(read_options reading);

   private:
    memory_budget& budget_;
    std::int64_t bytes_ = 0;
  };

 private:
  std::mutex mutex_;
  std::condition_variable released_;
  std::int64_t free_;
  /// The one claim that is let past the budget. It never waits again, so it ends and frees its
  /// part even if all the others are waiting to raise theirs.
  claim const* unbounded_ = nullptr;
};

}  // namespace pxcmp::batch
