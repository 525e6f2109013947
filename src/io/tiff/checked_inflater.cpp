#include "io/tiff/checked_inflater.hpp"

#include <algorithm>
#include <new>

namespace pxcmp::io::tiff {

checked_inflater::checked_inflater()
    : inflater_{libdeflate_alloc_decompressor(), libdeflate_free_decompressor},
      storer_{libdeflate_alloc_compressor(0), libdeflate_free_compressor} {
  if (!inflater_ || !storer_) throw std::bad_alloc{};
}

std::span<std::byte> checked_inflater::restate(std::span<std::byte const> stream,
                                               std::size_t wanted, std::size_t most) {
  constexpr std::size_t best_ratio = 1032;  // A match of 258 bytes in two bits.
  plain_.reset(std::min(most, stream.size() * best_ratio));
  std::size_t count = 0;
  auto const result = libdeflate_zlib_decompress(inflater_.get(), stream.data(), stream.size(),
                                                 plain_.data(), plain_.size(), &count);
  if (result != LIBDEFLATE_SUCCESS || count < wanted) return {};
  auto const out = stored_.reset(libdeflate_zlib_compress_bound(storer_.get(), wanted));
  return out.first(
      libdeflate_zlib_compress(storer_.get(), plain_.data(), wanted, out.data(), out.size()));
}

}  // namespace pxcmp::io::tiff
