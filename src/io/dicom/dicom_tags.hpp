#pragma once

#include <vector>

#include "core/frame_tags.hpp"
#include "io/dicom/data_set.hpp"

namespace pxcmp::io::dicom {

/// What a file says about how each frame's samples are valued and shown.
class dicom_tags {
 public:
  explicit dicom_tags(data_set const& content);

  [[nodiscard]] frame_tags of_frame(std::size_t number) const;

 private:
  frame_tags shared_;
  /// An enhanced file's functional groups for each frame.
  std::vector<data_set> frames_;
};

}  // namespace pxcmp::io::dicom
