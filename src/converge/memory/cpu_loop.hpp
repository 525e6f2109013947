#pragma once

#include <memory>

#include "converge/memory/resident_loop.hpp"
#include "cpu/instruction_set.hpp"
#include "pxcmp/converge.hpp"

namespace pxcmp::memory {

[[nodiscard]] std::unique_ptr<resident_loop> make_cpu_loop(builtin_step step,
                                                           loop_inputs const& inputs, int threads,
                                                           cpu::instruction_set set);

}  // namespace pxcmp::memory
