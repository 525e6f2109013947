#include "os/deadline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <poll.h>

#include "os/file_descriptor.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp {

double deadline::elapsed() const {
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start_}.count();
}

bool deadline::passed() const {
  return (interrupt_ != nullptr && interrupt_->requested()) || (seconds_ && elapsed() >= *seconds_);
}

std::optional<int> deadline::wait_for(std::initializer_list<int> descriptors,
                                      std::optional<double> patience) const {
  constexpr double forever = std::numeric_limits<double>::infinity();
  constexpr double longest_poll_ms = std::numeric_limits<int>::max();
  std::vector<pollfd> watched;
  for (int const descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
  if (interrupt_ != nullptr) watched.push_back({interrupt_->descriptor(), POLLIN, 0});

  double const end = std::min(seconds_.value_or(forever), elapsed() + patience.value_or(forever));
  do {
    double const ms = std::clamp(std::ceil(1000 * (end - elapsed())), 0.0, longest_poll_ms);
    if (poll(watched.data(), watched.size(), static_cast<int>(ms)) < 0 && errno != EINTR) {
      throw error{"cannot wait: " + system_cause()};
    }
    if (passed()) break;
    for (auto const& each : watched) {
      if (each.revents != 0) return each.fd;
    }
  } while (elapsed() < end);
  return std::nullopt;
}

}  // namespace pxcmp
