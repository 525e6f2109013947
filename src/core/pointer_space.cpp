#include "core/pointer_space.hpp"

#include <array>
#include <atomic>
#include <cstdint>

#include <dlfcn.h>
#include <link.h>

namespace pxcmp {
namespace {

/// The driver's cuPointerGetAttributes, declared here so that no build needs CUDA's headers for it.
using get_attributes = int(unsigned count, int* attributes, void** values, std::uint64_t address);

/// How many libraries the process has loaded so far.
std::uint64_t load_count() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* out) {
        *static_cast<std::uint64_t*>(out) = library->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

/// Null unless the process has loaded the driver. Looking for it searches the disk, so that is done
/// only after some library was loaded.
get_attributes* loaded_driver() {
  static std::atomic<get_attributes*> found = nullptr;
  static std::atomic<std::uint64_t> absent_at = 0;
  if (found != nullptr) return found;
  auto const count = load_count();
  if (count == absent_at) return nullptr;
  if (void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
    found = reinterpret_cast<get_attributes*>(dlsym(driver, "cuPointerGetAttributes"));
  } else {
    absent_at = count;
  }
  return found;
}

}  // namespace

memory_space space_of(void const* address) {
  // CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED and CU_MEMORYTYPE_DEVICE.
  std::array attributes{2, 8};
  constexpr unsigned device_type = 2;
  unsigned type = 0;
  unsigned is_managed = 0;
  std::array<void*, 2> values{&type, &is_managed};
  auto* const ask = loaded_driver();
  bool const is_known = ask != nullptr && ask(2, attributes.data(), values.data(),
                                              reinterpret_cast<std::uintptr_t>(address)) == 0;
  return is_known && type == device_type && is_managed == 0 ? memory_space::device
                                                            : memory_space::host;
}

}  // namespace pxcmp
