// The closest two of a set of points. The distance and both indices go into one atomic, so they
// always belong together.

#include <cstdio>
#include <vector>

#include <pxcmp/gpu/atomics.cuh>

__device__ pxcmp::gpu::min_with_pair<float> closest;

__global__ void offer_pairs(float2 const* points, int count) {
  int const i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= count - 1) return;
  // Each thread finds its own best first, so that there is one atomic for each point.
  float least = INFINITY;
  int partner = i + 1;
  for (int j = i + 1; j < count; ++j) {
    float const distance = hypotf(points[i].x - points[j].x, points[i].y - points[j].y);
    if (distance < least) {
      least = distance;
      partner = j;
    }
  }
  closest.offer(least, i, partner);
}

bool failed(cudaError_t status) {
  if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}

/// Reads "x y" for each point from standard input.
int main() {
  std::vector<float2> points;
  for (float2 point; std::scanf("%f %f", &point.x, &point.y) == 2;) points.push_back(point);
  int const count = static_cast<int>(points.size());
  if (count < 2 || points.size() > decltype(closest)::index_limit) {
    std::fprintf(stderr, "give 2 to %u points\n", decltype(closest)::index_limit);
    return 2;
  }

  float2* on_gpu = nullptr;
  auto const bytes = count * sizeof(float2);
  if (failed(cudaMalloc(&on_gpu, bytes))) return 2;
  if (failed(cudaMemcpy(on_gpu, points.data(), bytes, cudaMemcpyHostToDevice))) return 2;
  offer_pairs<<<(count + 255) / 256, 256>>>(on_gpu, count);
  decltype(closest) found;
  if (failed(cudaGetLastError()) || failed(cudaMemcpyFromSymbol(&found, closest, sizeof found))) {
    return 2;
  }
  std::printf("points %u and %u are %g apart\n", found.first(), found.second(), found.value());
  return failed(cudaFree(on_gpu)) ? 2 : 0;
}
