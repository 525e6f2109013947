// Each pixel takes the maximum of those neighbours whose label reaches a level.
//
//   pxcmp converge seeds.png --kernel spread_over_labels.cu --under labels.png -o spread.png

constexpr int radius = 1;
constexpr auto edges = edge_rule::zero;
constexpr int level = 128;

__device__ pixel gather(neighbourhood at) {
  pixel largest = at();
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      if (at.under(dx, dy) >= level) largest = max(largest, at(dx, dy));
    }
  }
  return largest;
}
