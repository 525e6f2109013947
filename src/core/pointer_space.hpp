#pragma once

#include "pxcmp/image_view.hpp"

namespace pxcmp {

/// Whether `address` lies in a GPU's own memory or in the host's, which managed memory counts as.
/// It never loads or starts CUDA: a process that has done neither has no device pointers.
[[nodiscard]] memory_space space_of(void const* address);

}  // namespace pxcmp
