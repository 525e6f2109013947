#pragma once

#include <cstddef>
#include <memory>
#include <new>

#include <libdeflate.h>

namespace pxcmp::io {

/// The most bytes that one byte of deflate stands for.
inline constexpr std::size_t deflate_ratio = 1032;

using inflater = std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>;

[[nodiscard]] inline inflater make_inflater() {
  inflater made{libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
  if (!made) throw std::bad_alloc{};
  return made;
}

}  // namespace pxcmp::io
