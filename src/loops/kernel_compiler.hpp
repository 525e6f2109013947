// What the module "kernel_compiler" offers. It needs NVRTC, but no GPU.
#pragma once

#include <optional>
#include <string>

#include "pxcmp/image_view.hpp"

namespace pxcmp::loops {

struct kernel_source {
  std::string name;
  std::string text;
  pixel_format state;
  std::optional<pixel_format> under;
  /// As `gpu_loops::architecture_of`.
  int architecture = 0;
};

struct compiled_kernel {
  std::string cubin;
  /// The kernels' names in it. `scatter` is empty for a gather step.
  std::string loop;
  std::string scatter;
};

/// The module's entry point.
/// @throws compile_error
using kernel_compiler = compiled_kernel(kernel_source const&);

}  // namespace pxcmp::loops
