#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pxcmp {

/// Where pixels are compared. Every device gives the same answer.
struct device_choice {
  enum class kind : std::uint8_t {
    automatic,  ///< Where the pixels are, until the CPU proves slower than an upload.
    cpu,
    cuda,
  };

  kind type = kind::automatic;
  /// The GPU's number, for `cuda`.
  int index = 0;

  /// Reads "auto", "cpu", "cuda" or "cuda:N".
  /// @throws usage_error
  [[nodiscard]] static device_choice parse(std::string_view text);
};

/// What this build can do on this machine.
struct capabilities {
  int cores = 0;
  /// The CPU's usable instruction sets; the last is the one in use.
  std::vector<std::string> instruction_sets;
  /// One description for each usable GPU, in the order of their numbers.
  std::vector<std::string> gpus;
  /// Why `gpus` is empty, if it is.
  std::string no_gpu_cause;
  /// A line for each group of formats, with what reads it.
  std::vector<std::string> formats;
};

[[nodiscard]] std::string_view version();

/// Starts the CUDA driver, if there is one.
[[nodiscard]] capabilities find_capabilities();

}  // namespace pxcmp
