#pragma once

#include <memory>

#include "core/backend.hpp"
#include "core/thread_pool.hpp"
#include "cpu/instruction_set.hpp"

namespace pxcmp::cpu {

/// A back end for strips in host memory. `threads` must outlive it.
[[nodiscard]] std::unique_ptr<backend> make_backend(thread_pool& threads, instruction_set set);

}  // namespace pxcmp::cpu
