#pragma once

#include <cstdlib>

#include "pxcmp/device.hpp"

namespace pxcmp::test {

/// The device that this run of the tests is for: PXCMP_DEVICE, or the CPU.
inline device_choice test_device() {
  char const* const name = std::getenv("PXCMP_DEVICE");
  return device_choice::parse(name != nullptr ? name : "cpu");
}

inline bool on_gpu() { return test_device().type == device_choice::kind::cuda; }

}  // namespace pxcmp::test
