#pragma once

#include <memory>

#include "core/instruction_set.hpp"
#include "loops/resident_loop.hpp"
#include "pxcmp/converge.hpp"

namespace pxcmp::loops {

[[nodiscard]] std::unique_ptr<resident_loop> make_cpu_loop(builtin_step step,
                                                           loop_inputs const& inputs, int threads,
                                                           cpu::instruction_set set);

}  // namespace pxcmp::loops
