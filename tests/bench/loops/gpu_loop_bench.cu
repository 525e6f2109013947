// Microseconds per step on a GPU: the usual loop against --step, the library and --kernel.
//
//   gpu_loop_bench [WIDTH HEIGHT]...

#include <algorithm>
#include <functional>
#include <iostream>

#include "bench/loops/workload.hpp"
#include "bench/resident/stopwatch.hpp"
#include "gpu/resources.hpp"
#include "loops/builtin_rules.hpp"
#include "os/deadline.hpp"
#include "pxcmp/gpu/loop.cuh"
#include "support/scratch_folder.hpp"

using namespace pxcmp;
using namespace pxcmp::bench;

namespace {

/// A step as a user would write it, both as code and as the text for --kernel.
#define PXCMP_STEP(name, Pixel, Under, edge, ...)                         \
  struct name {                                                           \
    using pixel = Pixel;                                                  \
    using under = Under;                                                  \
    static constexpr auto edges = edge_rule::edge;                        \
    static constexpr int passes = 1;                                      \
    static constexpr char const* source =                                 \
        "constexpr auto edges = edge_rule::" #edge                        \
        "; __device__ pixel gather(neighbourhood at) {" #__VA_ARGS__ "}"; \
    template <class Around>                                               \
    __device__ Pixel operator()(Around const& at, int = 0) const {        \
      __VA_ARGS__                                                         \
    }                                                                     \
  }

// clang-format off
PXCMP_STEP(spread, std::uint8_t, std::uint8_t, clamp,
  return min(max(max(max(at(-1, 0), at(1, 0)), max(at(0, -1), at(0, 1))), int{at()}), at.under()););
PXCMP_STEP(life, std::uint8_t, no_image, wrap,
  int sum = -at();
  for (int dy = -1; dy <= 1; ++dy) for (int dx = -1; dx <= 1; ++dx) sum += at(dx, dy);
  return sum == 3 * 255 || (sum == 2 * 255 && at() != 0) ? 255 : 0;);
PXCMP_STEP(diffuse, float, no_image, fixed,
  return (at(0, -1) + at(0, 1) + at(-1, 0) + at(1, 0)) * 0.25F;);
// clang-format on

/// A user's gather step has one pass, so only the usual loop and --step can thin.
struct thin {
  using pixel = std::uint8_t;
  static constexpr auto edges = edge_rule::zero;
  static constexpr int passes = 2;

  template <class Around>
  __device__ pixel operator()(Around const& at, int pass) const {
    if (at() == 0) return 0;
    pixel copy[9];
    for (int i = 0; i < 9; ++i) copy[i] = at(i % 3 - 1, i / 3 - 1);
    return loops::thin_rule{}({.storage = {&copy[4], nullptr, 3, 1, nullptr}}, pass);
  }
};

/// Reads device memory directly, as the usual step kernel does.
template <class Step>
struct plain_around {
  typename Step::pixel const* state;
  std::uint8_t const* cap;
  int x, y, width, height;

  __device__ static int inside(int at, int size) {
    if (Step::edges == edge_rule::wrap) return at < 0 ? size - 1 : at == size ? 0 : at;
    return Step::edges == edge_rule::clamp ? min(max(at, 0), size - 1) : at;
  }
  __device__ typename Step::pixel operator()(int dx = 0, int dy = 0) const {
    bool const is_outside = x + dx < 0 || y + dy < 0 || x + dx >= width || y + dy >= height;
    if (Step::edges == edge_rule::zero && is_outside) return 0;
    return state[inside(y + dy, height) * width + inside(x + dx, width)];
  }
  __device__ auto under() const { return cap[y * width + x]; }
};

template <class Step, class Pixel>
__global__ void step_kernel(Pixel const* in, std::uint8_t const* cap, Pixel* out, int width,
                            int height, int pass) {
  int const x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  int const y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= width || y >= height) return;
  plain_around<Step> const at{in, cap, x, y, width, height};
  bool const on_border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
  out[y * width + x] = Step::edges == edge_rule::fixed && on_border ? at() : Step{}(at, pass);
}

template <class Pixel>
__global__ void compare_kernel(Pixel const* a, Pixel const* b, int count, int* changed) {
  int const i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  // One store for each block. With one for each pixel, a busy image takes three times as long.
  if (__syncthreads_or(i < count && a[i] != b[i]) != 0 && threadIdx.x == 0) *changed = 1;
}

template <class Pixel>
std::vector<Pixel> download(Pixel const* pixels, std::size_t count) {
  std::vector<Pixel> copy(count);
  PXCMP_CUDA(cudaMemcpy, copy.data(), pixels, count * sizeof(Pixel), cudaMemcpyDefault);
  return copy;
}

/// Step kernel, compare kernel, one flag copied back. Leaves the last state in `pixels`.
template <class Step, class Pixel>
loop_time usual_loop(workload const& work, std::vector<Pixel>& pixels, std::uint8_t const* cap) {
  int const width = static_cast<int>(work.size.width);
  int const height = static_cast<int>(work.size.height);
  gpu::device_buffer<Pixel> now;
  gpu::device_buffer<Pixel> next{pixels.size()};
  gpu::device_buffer<int> flag{1};
  gpu::device_buffer<Pixel> between{pixels.size()};
  now.assign_async(pixels, nullptr);
  PXCMP_CUDA(cudaDeviceSynchronize);

  dim3 const block{32, 8};
  dim3 const grid((width + 31) / 32, (height + 7) / 8);
  deadline const clock;
  std::int64_t steps = 0;
  for (int changed = 1; changed != 0 && steps != work.options.max_steps; ++steps) {
    PXCMP_CUDA(cudaMemsetAsync, flag.data(), 0, sizeof changed, nullptr);
    for (int pass = 0; pass < Step::passes; ++pass) {
      step_kernel<Step><<<grid, block>>>((pass == 0 ? now : between).data(), cap,
                                         (pass == Step::passes - 1 ? next : between).data(), width,
                                         height, pass);
    }
    compare_kernel<<<(width * height + 255) / 256, 256>>>(now.data(), next.data(), width * height,
                                                          flag.data());
    PXCMP_CUDA(cudaMemcpy, &changed, flag.data(), sizeof changed, cudaMemcpyDeviceToHost);
    std::swap(now, next);
  }
  loop_time const time{1e6 * clock.elapsed() / static_cast<double>(steps), steps};
  pixels = download(now.data(), pixels.size());
  return time;
}

/// The whole call, with its allocation and its copies on the device.
template <class Step, class Pixel>
loop_time library_loop(workload const& work, std::vector<Pixel>& pixels, std::uint8_t const* cap) {
  using under = typename Step::under const;
  int const width = static_cast<int>(work.size.width);
  int const height = static_cast<int>(work.size.height);
  gpu::device_buffer<Pixel> state;
  state.assign_async(pixels, nullptr);
  PXCMP_CUDA(cudaDeviceSynchronize);

  deadline const clock;
  auto const result = gpu::converge_gather<1, Step::edges>(
      gpu::image<Pixel>{state.data(), width, height},
      gpu::image<under>{reinterpret_cast<under*>(cap), width, height}, Step{}, work.options);
  loop_time const time{1e6 * clock.elapsed() / static_cast<double>(*result.steps), *result.steps};
  pixels = download(state.data(), pixels.size());
  return time;
}

/// A kernel gets the file's own samples, so floats need a file of floats.
std::string pfm_of(std::vector<float> const& pixels, extent size) {
  auto pfm = "Pf\n" + std::to_string(size.width) + ' ' + std::to_string(size.height) + "\n-1\n";
  for (auto y = size.height - 1; y >= 0; --y) {
    pfm.append(reinterpret_cast<char const*>(&pixels[y * size.width]), size.width * sizeof(float));
  }
  return pfm;
}

template <class Step>
void time_case(workload work) {
  using pixel = typename Step::pixel;
  test::scratch_folder const folder;
  auto files = work.save(folder.path());
  std::vector<pixel> start(work.start.begin(), work.start.end());
  if constexpr (std::is_same_v<pixel, float>) {
    for (auto& value : start) value = static_cast<float>(value / 255.0);
    files.start = folder.write("start.pfm", pfm_of(start, work.size));
  }
  gpu::device_buffer<std::uint8_t> cap;
  if (!work.under.empty()) cap.assign_async(work.under, nullptr);
  work.options.settings.device = {device_choice::kind::cuda};

  std::vector<pixel> expected;
  auto const usual =
      median_of_three([&] { return usual_loop<Step>(work, expected = start, cap.data()); });
  std::vector<std::string> row{work.name, size_text(work.size), std::to_string(usual.steps),
                               time_text(usual.microseconds_per_step)};
  auto const add = [&](loop_time const& time) {
    require(time.steps == usual.steps);
    row.push_back(time_text(time.microseconds_per_step, usual.microseconds_per_step));
  };
  add(median_of_three(
      [&] { return time_loop(work.options, std::bind_front(converge_step, work.step, files)); }));
  if constexpr (Step::passes == 1) {
    std::vector<pixel> found;
    add(median_of_three([&] { return library_loop<Step>(work, found = start, cap.data()); }));
    require(found == expected);
    auto const source = folder.write("step.cu", Step::source);
    add(time_loop(work.options,
                  [&](auto const& options) { return converge_kernel(source, files, options); }));
  }
  row.resize(7);
  print_row(row);
}

}  // namespace

int main(int count, char** words) try {
  print_heading({"Loop", "Size", "Steps", "Usual loop", "`--step`", "Library", "`--kernel`"});
  for (auto const size : sizes_in(count, words)) {
    for (auto const& work : workloads(size, 2000)) {
      if (work.step == builtin_step::reconstruct) time_case<spread>(work);
      if (work.step == builtin_step::thin) time_case<thin>(work);
      if (work.step == builtin_step::life) time_case<life>(work);
      if (work.step == builtin_step::diffuse) time_case<diffuse>(work);
    }
  }
} catch (std::exception const& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
