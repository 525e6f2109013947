#include "core/byte_buffer.hpp"

#include <cstdlib>
#include <new>

#include <sys/mman.h>

namespace pxcmp {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

}  // namespace

void byte_buffer::deleter::operator()(std::byte* bytes) const { std::free(bytes); }

std::span<std::byte> byte_buffer::reset(std::size_t size) {
  if (!bytes_ || size > capacity_) {
    bytes_.reset();
    // Faulting a whole frame in 4 KB at a time costs more than comparing it.
    bool const large = size >= 2 * huge_page;
    void* block = nullptr;
    if (posix_memalign(&block, large ? huge_page : cache_line, size) != 0) throw std::bad_alloc{};
    if (large) madvise(block, size, MADV_HUGEPAGE);
    bytes_.reset(static_cast<std::byte*>(block));
    capacity_ = size;
  }
  size_ = size;
  return bytes();
}

}  // namespace pxcmp
