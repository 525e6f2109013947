// Turns what the source given to --kernel defined into a rule for the loop's kernel.
#pragma once

// `::name` finds one of these only where the user declared no such name.
namespace pxcmp_defaults {
constexpr int radius = 1;
constexpr auto edges = pxcmp::edge_rule::clamp;
__device__ void gather();
__global__ void scatter() {}
}  // namespace pxcmp_defaults
using namespace pxcmp_defaults;

namespace pxcmp_user_step {

constexpr bool has_gather = !std::is_same_v<decltype(::gather), void()>;
constexpr bool has_scatter = !std::is_same_v<decltype(::scatter), void()>;
static_assert(
    has_gather != has_scatter && has_scatter == std::is_same_v<decltype(::scatter), void(canvas)>,
    "define either '__device__ pixel gather(neighbourhood)' or '__global__ void scatter(canvas)'");

struct call_gather {
  template <class Neighbourhood>
  __device__ pixel operator()(Neighbourhood const& around) const {
    return ::gather(around);
  }
};

using rule = std::conditional_t<
    has_gather, pxcmp::detail::gather_rule<pixel, under_pixel, ::radius, ::edges, call_gather>,
    pxcmp::detail::adopting_rule<pixel>>;

}  // namespace pxcmp_user_step
