#include "pxcmp/interruption.hpp"

#include <sys/eventfd.h>

#include "os/file_descriptor.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp {

interruption::interruption() : descriptor_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  if (descriptor_ < 0) throw error{"cannot create an event: " + system_cause()};
}

interruption::~interruption() { close(descriptor_); }

void interruption::request() noexcept {
  if (!requested_.exchange(true)) eventfd_write(descriptor_, 1);
}

}  // namespace pxcmp
