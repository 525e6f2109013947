#pragma once

#include <memory>

#include "core/backend.hpp"
#include "os/executor.hpp"

namespace pxcmp::gpu {

/// A back end for strips in host memory or in that of GPU number `device`.
[[nodiscard]] std::unique_ptr<backend> make_cuda_backend(int device, executor& threads);

}  // namespace pxcmp::gpu
