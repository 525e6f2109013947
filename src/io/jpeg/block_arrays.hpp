#pragma once

#include <deque>
#include <vector>

#include "core/byte_buffer.hpp"
#include "io/jpeg/libjpeg.hpp"

namespace pxcmp::io::jpeg {

/// Holds the coefficients of an image of several scans for libjpeg, in one buffer. That gets huge
/// pages, where faulting in libjpeg's own arrays would be a sixth of the time.
class block_arrays {
 public:
  /// As `request_virt_barray`. All arrays are requested before any is used.
  [[nodiscard]] jvirt_barray_ptr request(JDIMENSION width, JDIMENSION height);

  /// As `access_virt_barray`. Rows are zeroed when first asked for, so a header that claims more
  /// than the data holds costs no memory.
  [[nodiscard]] JBLOCKARRAY access(jvirt_barray_ptr handle, JDIMENSION top, JDIMENSION count);

 private:
  struct array {
    /// In blocks, from the start of the buffer.
    std::size_t start;
    std::size_t width;
    std::size_t height;
    /// Those that have been zeroed.
    std::vector<JBLOCKROW> rows;

    [[nodiscard]] std::size_t end() const { return start + width * height; }
  };

  std::deque<array> arrays_;
  byte_buffer blocks_;
};

}  // namespace pxcmp::io::jpeg
