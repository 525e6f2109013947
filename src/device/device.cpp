#include "pxcmp/device.hpp"

#include <charconv>

#include <fmt/core.h>

#include "core/instruction_set.hpp"
#include "gpu/gpu_module.hpp"
#include "io/open_source.hpp"
#include "os/executor.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp {

device_choice device_choice::parse(std::string_view text) {
  if (text == "auto") return {kind::automatic};
  if (text == "cpu") return {kind::cpu};
  if (text == "cuda") return {kind::cuda};
  if (constexpr std::string_view prefix = "cuda:"; text.starts_with(prefix)) {
    int index = -1;
    auto const* const end = text.data() + text.size();
    if (std::from_chars(text.data() + prefix.size(), end, index).ptr == end && index >= 0) {
      return {kind::cuda, index};
    }
  }
  throw usage_error{fmt::format("'{}' is not a device; use auto, cpu, cuda or cuda:N", text)};
}

std::string_view version() { return PXCMP_VERSION; }

capabilities find_capabilities() {
  capabilities found{.cores = available_cores()};
  for (auto const set : cpu::usable_instruction_sets()) {
    found.instruction_sets.emplace_back(cpu::name_of(set));
  }
  try {
    found.gpus = gpu::load_gpu_module().describe_devices();
  } catch (device_error const& failure) {
    found.no_gpu_cause = failure.what();
  }
  found.formats = io::describe_formats();
  return found;
}

}  // namespace pxcmp
