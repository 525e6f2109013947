#pragma once

#include "core/backend.hpp"
#include "gpu/scan_launch.hpp"

namespace pxcmp::gpu {

/// How to read a job's strips with 16-byte loads; no runs if their layout or alignment forbids it.
[[nodiscard]] packed_runs find_packed_runs(scan_job const& job);

}  // namespace pxcmp::gpu
