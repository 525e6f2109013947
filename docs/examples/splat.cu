// Every lit pixel splats a disc, a little dimmer than itself, into the shared 8-bit image.
//
//   pxcmp converge lights.png --kernel splat.cu -o glow.png

constexpr int disc_radius = 3;
constexpr int dimming = 16;

__global__ void scatter(canvas images) {
  int const x = blockIdx.x * blockDim.x + threadIdx.x;
  int const y = blockIdx.y * blockDim.y + threadIdx.y;
  if (!images.previous.contains(x, y)) return;
  int const light = images.previous(x, y) - dimming;
  if (light <= 0) return;

  for (int dy = -disc_radius; dy <= disc_radius; ++dy) {
    for (int dx = -disc_radius; dx <= disc_radius; ++dx) {
      if (dx * dx + dy * dy > disc_radius * disc_radius) continue;
      // Discs overlap, so a plain store would keep whichever thread came last.
      if (images.next.contains(x + dx, y + dy)) atomic_byte{images.next(x + dx, y + dy)}.max(light);
    }
  }
}
