#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace pxcmp {

/// Scratch memory that is reused and never cleared, so pages that nobody writes cost nothing.
class byte_buffer {
 public:
  byte_buffer() = default;
  explicit byte_buffer(std::size_t size) { reset(size); }

  /// Makes room for `size` bytes on a cache line's boundary. The old contents are not kept.
  /// @throws std::bad_alloc
  std::span<std::byte> reset(std::size_t size);

  [[nodiscard]] std::byte* data() const { return bytes_.get(); }
  [[nodiscard]] std::size_t size() const { return bytes_ ? size_ : 0; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {data(), size()}; }

 private:
  struct deleter {
    void operator()(std::byte* bytes) const;
  };

  std::unique_ptr<std::byte, deleter> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace pxcmp
