#include "io/jpeg/block_arrays.hpp"

#include <algorithm>
#include <cstring>

namespace pxcmp::io::jpeg {

jvirt_barray_ptr block_arrays::request(JDIMENSION width, JDIMENSION height) {
  auto& added =
      arrays_.emplace_back(array{arrays_.empty() ? 0 : arrays_.back().end(), width, height});
  added.rows.reserve(height);
  blocks_.reset(added.end() * sizeof(JBLOCK));
  return reinterpret_cast<jvirt_barray_ptr>(&added);
}

JBLOCKARRAY block_arrays::access(jvirt_barray_ptr handle, JDIMENSION top, JDIMENSION count) {
  auto& [start, width, height, rows] = *reinterpret_cast<array*>(handle);
  while (rows.size() < std::min<std::size_t>(top + count, height)) {
    rows.push_back(reinterpret_cast<JBLOCKROW>(blocks_.data()) + start + rows.size() * width);
    std::memset(rows.back(), 0, width * sizeof(JBLOCK));
  }
  return rows.data() + top;
}

}  // namespace pxcmp::io::jpeg
