#pragma once

#include <memory>

#include "core/backend.hpp"
#include "core/instruction_set.hpp"
#include "os/executor.hpp"

namespace pxcmp::cpu {

/// A back end for strips in host memory. `threads` must outlive it.
[[nodiscard]] std::unique_ptr<backend> make_backend(executor& threads, instruction_set set);

}  // namespace pxcmp::cpu
