// Opt-in, for CUDA code: repeating a step of your own until the image converges, on the GPU.
//
// Compile as C++20 with --extended-lambda and --expt-relaxed-constexpr, as the CMake target
// pxcmp::gpu does, and with --fmad=false for floats that match a CPU's.
//
// Each function starts from `state`, in host or device memory, after the work already queued on
// `stream`. It waits for the outcome and leaves the last good state there. A step may also read a
// second image of the same size, `under`, whose pixels may be structs with a member for each of
// several images.
// @throws usage_error, file_error and device_error, for trouble before step 1.
#pragma once

#include <optional>
#include <string>
#include <type_traits>

#include <cuda_runtime.h>

#include "pxcmp/detail/gpu_step.hpp"
#include "pxcmp/detail/loop_kernel.cuh"
#include "pxcmp/gpu/atomics.cuh"
#include "pxcmp/gpu/canvas.hpp"

namespace pxcmp::detail {

template <class Sample>
constexpr sample_type sample_type_of() {
  using enum sample_type;
  constexpr auto bytes = sizeof(Sample);
  if constexpr (std::is_floating_point_v<Sample>) {
    return bytes == 4 ? f32 : f64;
  } else if constexpr (std::is_signed_v<Sample>) {
    return bytes == 1 ? i8 : bytes == 2 ? i16 : i32;
  } else {
    return bytes == 1 ? u8 : bytes == 2 ? u16 : u32;
  }
}

template <class Pixel>
image_view view_of(gpu::image<Pixel> const& image) {
  constexpr pixel_format format{sample_type_of<sample_t<Pixel>>(), channels_of<Pixel>};
  static_assert(format.pixel_bytes() == sizeof(Pixel) && format.channels <= 4,
                "a pixel is 1 to 4 floats, doubles or integers of up to 32 bits");
  return {image.data, {image.width, image.height}, format, image.pitch};
}

/// For an image that is only copied, and never compared.
template <class Under>
std::optional<image_view> bytes_of(gpu::image<Under> const& image) {
  static_assert(std::is_trivially_copyable_v<Under> && alignof(Under) <= 16);
  if constexpr (std::is_same_v<std::remove_const_t<Under>, no_image>) {
    return std::nullopt;
  } else {
    constexpr pixel_format format{sample_type::u8, sizeof(Under)};
    return image_view{image.data, {image.width, image.height}, format, image.pitch};
  }
}

template <class Rule>
void const* kernel_for() {
  cudaKernel_t kernel = nullptr;
  if (auto const status = cudaGetKernel(&kernel, loop_kernel<Rule>); status != cudaSuccess) {
    throw device_error{std::string{"no usable GPU: "} + cudaGetErrorString(status)};
  }
  return kernel;
}

}  // namespace pxcmp::detail

namespace pxcmp::gpu {

/// The gather form: `step` maps a `neighbourhood<Pixel, Under>` to the pixel's next value.
///
/// It must depend only on what lies within `Radius` and on data that never changes, because it is
/// not called where nothing nearby has changed. It must have no side effects.
template <int Radius = 1, edge_rule Edges = edge_rule::clamp, class Pixel, class Under, class Step>
[[nodiscard]] convergence converge_gather(image<Pixel> state, image<Under> under, Step step,
                                          converge_options const& options = {},
                                          cudaStream_t stream = nullptr) {
  using rule_type = detail::gather_rule<Pixel, std::remove_const_t<Under>, Radius, Edges, Step>;
  rule_type const rule{step};
  return detail::converge_on_gpu({detail::kernel_for<rule_type>(), &rule}, detail::view_of(state),
                                 detail::bytes_of(under), options, {stream});
}

template <int Radius = 1, edge_rule Edges = edge_rule::clamp, class Pixel, class Step>
[[nodiscard]] convergence converge_gather(image<Pixel> state, Step step,
                                          converge_options const& options = {},
                                          cudaStream_t stream = nullptr) {
  return converge_gather<Radius, Edges>(state, image<no_image>{}, step, options, stream);
}

/// The scatter form: `enqueue(canvas<Pixel, Under>, cudaStream_t)` queues one step's kernels.
///
/// It is called once, and the GPU replays what it queued for every step. So it may queue kernels
/// and device copies and fills, but must not wait or allocate.
template <class Pixel, class Under, class Enqueue>
[[nodiscard]] convergence converge_scatter(image<Pixel> state, image<Under> under, Enqueue enqueue,
                                           converge_options const& options = {},
                                           cudaStream_t stream = nullptr) {
  auto const scatter = [&](detail::untyped_canvas const& untyped, cuda_stream recording) {
    enqueue(cuda::std::bit_cast<canvas<Pixel, std::remove_const_t<Under>>>(untyped),
            static_cast<cudaStream_t>(recording.handle));
    if (auto const status = cudaGetLastError(); status != cudaSuccess) {
      throw device_error{std::string{"the step's launch failed: "} + cudaGetErrorString(status)};
    }
  };
  return detail::converge_on_gpu(
      {.kernel = detail::kernel_for<detail::adopting_rule<Pixel>>(), .scatter = scatter},
      detail::view_of(state), detail::bytes_of(under), options, {stream});
}

template <class Pixel, class Enqueue>
[[nodiscard]] convergence converge_scatter(image<Pixel> state, Enqueue enqueue,
                                           converge_options const& options = {},
                                           cudaStream_t stream = nullptr) {
  return converge_scatter(state, image<no_image>{}, enqueue, options, stream);
}

}  // namespace pxcmp::gpu
