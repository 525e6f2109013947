#include "gpu/packed_runs.hpp"

#include <algorithm>
#include <cstring>

namespace pxcmp::gpu {
namespace {

/// One plane of whole samples of one type, none of which needs widening.
bool is_plainly_interleaved(channel_plan const& plan) {
  if (!plan.stored_alike || plan.layout_a.planes.size() != 1) return false;
  auto const& plane = plan.layout_a.planes.front();
  auto const type = plan.channels.front().a.type;
  return plane.shift_x == 0 && plane.shift_y == 0 && group_bytes % plane.pixel_bytes == 0 &&
         plane.pixel_bytes % size_of(type) == 0 &&
         std::all_of(plan.channels.begin(), plan.channels.end(), [&](auto const& channel) {
           return channel.a.type == type && channel.a.offset % size_of(type) == 0 &&
                  channel.a.widen.how == widening::kind::none;
         });
}

}  // namespace

packed_runs find_packed_runs(scan_job const& job) {
  if (!is_plainly_interleaved(job.plan) || job.rule.block > 1 || job.rule.look.forgives())
    return {};
  auto const [a, stride_a] = job.a.planes.front();
  auto const [b, stride_b] = job.b.planes.front();
  auto const pixel_bytes = job.plan.layout_a.planes.front().pixel_bytes;
  bool const gapless =
      job.a.rows == 1 || (stride_a == job.size.width * pixel_bytes && stride_b == stride_a);
  auto const starts = reinterpret_cast<std::intptr_t>(a) | reinterpret_cast<std::intptr_t>(b) |
                      (gapless ? 0 : stride_a | stride_b);
  if (starts % 16 != 0) return {};

  packed_runs packed{a, b, stride_a, stride_b};
  packed.runs = gapless ? 1 : job.a.rows;
  packed.run_pixels = gapless ? job.size.width * job.a.rows : job.size.width;
  packed.type = job.plan.channels.front().a.type;
  auto const sample_bytes = size_of(packed.type);
  packed.pixel_samples = pixel_bytes / sample_bytes;
  packed.group_pixels = group_bytes / pixel_bytes;
  packed.run_groups = (packed.run_pixels + packed.group_pixels - 1) / packed.group_pixels;

  auto* const compared = reinterpret_cast<std::byte*>(packed.compared);
  for (auto const& channel : job.plan.channels) {
    std::memset(compared + channel.a.offset, 0xff, sample_bytes);
  }
  for (int i = pixel_bytes; i < group_bytes; ++i) compared[i] = compared[i - pixel_bytes];
  for (int pixel = 0; pixel < packed.group_pixels; ++pixel) {
    packed.pixel_starts |= std::uint64_t{1} << pixel * packed.pixel_samples;
  }
  return packed;
}

}  // namespace pxcmp::gpu
