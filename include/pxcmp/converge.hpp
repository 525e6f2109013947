// Repeating a step until the image stops changing.
//
// Trouble before step 1 is thrown. Trouble after it is a result with `outcome::error`, so that the
// last good state is still saved.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "pxcmp/convergence.hpp"

namespace pxcmp {

/// Repeats `command`, starting from the file `start`, which is never changed.
///
/// It runs without a shell, with "{in}" and "{out}" in its words replaced by the names of the last
/// state and of a file to make. Its standard output goes to standard error. Its processes, daemons
/// included, and the temporary files are gone on return.
/// @throws file_error, usage_error, device_error
[[nodiscard]] convergence converge_command(std::string const& start,
                                           std::vector<std::string> const& command,
                                           converge_options const& options = {});

/// The steps that run on the CPU and on the GPU, with the same states on both.
enum class builtin_step : std::uint8_t {
  thin,         ///< Zhang-Suen thinning of what is not black; a step is both sub-iterations.
  reconstruct,  ///< Each pixel takes the maximum of itself and 4 neighbours, capped by `under`.
  diffuse,      ///< Jacobi's method on v/max as floats, with a fixed border.
  life,         ///< Conway's Life on a torus; what is not black is alive.
};

/// Diffusion comes to rest only in the limit, so the command line gives it this unless told, with
/// `converge_options::scales_tolerance`.
inline constexpr amount diffuse_tolerance = percent(0.01);

/// The files of a loop in memory.
struct loop_files {
  std::string start;
  /// Images of the same size, which never change: one for `reconstruct`, up to four for a kernel.
  std::vector<std::string> under;
};

/// Repeats a built-in step. With the device left automatic, a loop starts on the CPU and moves to a
/// GPU once it has proved long enough to gain from one.
/// @throws file_error, usage_error, device_error
[[nodiscard]] convergence converge_step(builtin_step step, loop_files const& files,
                                        converge_options const& options = {});

/// Compiles the CUDA source in the file `kernel`, and repeats its `gather` or `scatter` on a GPU.
/// Each of `macros` is "NAME=VALUE" or "NAME", as after a compiler's -D.
/// @throws compile_error, file_error, usage_error, device_error
[[nodiscard]] convergence converge_kernel(std::string const& kernel, loop_files const& files,
                                          converge_options const& options = {},
                                          std::vector<std::string> const& macros = {});

/// Only compiles it, for compute capability 9.0, which needs no GPU and no driver. Returns the name
/// of the type that `pixel` stood for.
/// @throws compile_error, file_error, usage_error, device_error
std::string check_kernel(std::string const& kernel, loop_files const& files,
                         converge_options const& options = {},
                         std::vector<std::string> const& macros = {});

/// A kernel's source does not compile. `what()` is the first error, as "FILE:LINE: cause".
class compile_error : public error {
 public:
  compile_error(std::string const& first_error, std::string const& log)
      : error{first_error}, log_{log} {}

  /// All that the compiler said.
  [[nodiscard]] std::string_view log() const { return log_.what(); }

 private:
  /// A string that is copied without throwing.
  std::runtime_error log_;
};

}  // namespace pxcmp
