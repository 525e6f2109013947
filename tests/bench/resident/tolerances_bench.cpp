// Times relative tolerances and figures per channel against the exact comparison, on 4K floats.

#include <bit>
#include <cmath>
#include <random>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "pxcmp/compare.hpp"
#include "stopwatch.hpp"

#if PXCMP_HAS_CUDA
#include "gpu/resources.hpp"
#endif

namespace pxcmp::bench {
namespace {

constexpr extent size{3840, 2160};

/// `a` with up to two steps of noise, and with every third sample zeroed too, or else as it is.
std::vector<float> variant_of(std::vector<float> a, std::string_view content) {
  std::minstd_rand random{2};
  for (std::size_t i = 0; content != "equal" && i < a.size(); ++i) {
    a[i] = std::bit_cast<float>(std::bit_cast<std::int32_t>(a[i]) +
                                static_cast<std::int32_t>(random() % 5) - 2);
    if (content == "a third zeroed" && i % 3 == 0) a[i] = 0;
  }
  return a;
}

void time_rules(std::string_view device, comparator& subject, image_view const& a,
                image_view const& b, std::string_view content) {
  auto const time = [&](compare_options const& options, bool passes) {
    return median_microseconds(a.memory == memory_space::device ? 201 : 5, [&](int) {
      require(subject.compare(a, b, options).passed() == passes);
    });
  };
  double const exact = time({}, content == "equal");
  fmt::print("| {} | {} | {} | {:.1f} |", a.format.channels, content, device, exact);
  for (auto const& options : {compare_options{.rtol = 1e-6}, {.ulps = 2}}) {
    fmt::print(" {:.2f}x |", time(options, content != "a third zeroed") / exact);
  }
  fmt::print(" {:.2f}x |\n", time({.per_channel = true}, content == "equal") / exact);
}

void time_on_gpu([[maybe_unused]] image_view a, [[maybe_unused]] image_view b,
                 [[maybe_unused]] std::string_view content) {
#if PXCMP_HAS_CUDA
  auto const upload = [](image_view& view, gpu::device_buffer<std::byte>& room) {
    auto const bytes = static_cast<std::size_t>(size.pixels() * view.format.pixel_bytes());
    view.data = room.assign_async({static_cast<std::byte const*>(view.data), bytes}, nullptr);
    view.memory = memory_space::device;
  };
  gpu::device_buffer<std::byte> room_a;
  gpu::device_buffer<std::byte> room_b;
  upload(a, room_a);
  upload(b, room_b);
  comparator subject{{device_choice::parse("cuda")}};
  time_rules("GPU, resident", subject, a, b, content);
#endif
}

void run() {
  bool const has_gpu = !find_capabilities().gpus.empty();
  fmt::print("| Channels | Pair | Device | Exact, µs | `--rtol` | `--ulps` | `--per-channel` |\n");
  fmt::print("| --: | --- | --- | --: | --: | --: | --: |\n");
  comparator one_thread{{device_choice::parse("cpu"), 1}};
  comparator all_threads{{device_choice::parse("cpu")}};
  for (int const channels : {1, 4}) {
    pixel_format const format{sample_type::f32, channels};
    std::vector<float> samples(size.pixels() * channels);
    std::minstd_rand random{1};
    std::uniform_real_distribution<float> power{-20, 20};
    for (auto& sample : samples) sample = std::exp2(power(random));
    for (std::string_view const content : {"equal", "2 ULPs of noise", "a third zeroed"}) {
      auto const other = variant_of(samples, content);
      image_view const a{samples.data(), size, format};
      image_view const b{other.data(), size, format};
      time_rules("1 thread", one_thread, a, b, content);
      time_rules("all threads", all_threads, a, b, content);
      if (has_gpu) time_on_gpu(a, b, content);
    }
  }
}

}  // namespace
}  // namespace pxcmp::bench

int main() { return pxcmp::bench::run_benchmark(pxcmp::bench::run); }
