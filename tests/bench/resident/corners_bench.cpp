// Times the library on the layouts and options that miss its fastest paths, and prints a table.

#include <memory>
#include <random>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "pxcmp/compare.hpp"
#include "pxcmp/pixel_mask.hpp"
#include "stopwatch.hpp"
#include "support/test_image.hpp"

#if PXCMP_HAS_CUDA
#include "gpu/resources.hpp"
#endif

namespace pxcmp::bench {
namespace {

using test::test_image;

constexpr extent full_hd{1920, 1080};

struct corner {
  std::string_view name;
  pixel_format format_a = rgba8;
  pixel_format format_b = format_a;
  compare_options options;
  extent size = full_hd;
  test::placement where;
};

std::shared_ptr<pixel_mask const> scattered_mask() {
  auto mask = std::make_shared<pixel_mask>(full_hd);
  for (std::int64_t i = 0; i < full_hd.pixels(); i += 3)
    mask->add(point{i % full_hd.width, i / full_hd.width});
  return mask;
}

std::vector<corner> corners() {
  return {{"RGBA8"},
          {"RGB8 against RGBA8", rgb8, rgba8},
          {"RGB8 against RGB16", rgb8, {sample_type::u16, 3}},
          {"RGB8 against float", rgb8, {sample_type::f32, 3}},
          {"RGBA half", {sample_type::f16, 4}},
          {"grey, signed 16-bit", {sample_type::i16, 1}},
          {"RGBA double", {sample_type::f64, 4}},
          {"7 channels, 8-bit", {sample_type::u8, 7}},
          {.name = "unaligned rows", .where = {.padding = 3, .misalignment = 1}},
          {.name = "one pixel wide", .size = {1, full_hd.pixels()}},
          {.name = "one pixel high", .size = {full_hd.pixels(), 1}},
          {.name = "`--ignore`", .options = {.ignore = {{101, 50, 700, 900}}}},
          {.name = "`--mask`, every third pixel", .options = {.mask = scattered_mask()}},
          {.name = "`--block 8`", .options = {.block = 8}},
          {.name = "`--perceptual 0.1`", .options = {.perceptual = 0.1}},
          {.name = "`--perceptual 0.1 --aa`",
           .options = {.perceptual = 0.1, .forgive_anti_aliasing = true}}};
}

double time_views(comparator& subject, image_view const& a, image_view const& b,
                  corner const& which, double seconds = 0.05) {
  auto const changed = subject.compare(a, b, which.options).changed;
  return mean_microseconds(
      seconds, [&] { require(subject.compare(a, b, which.options).changed == changed); });
}

/// With a new comparator, which first has as long to settle on a device.
[[maybe_unused]] double time_automatic(image_view const& a, image_view const& b,
                                       corner const& which, double seconds) {
  comparator subject;
  time_views(subject, a, b, which, seconds);
  return time_views(subject, a, b, which, seconds);
}

/// Prints the times on the GPU, uploaded and resident, and with the automatic choice.
void time_on_gpu([[maybe_unused]] test_image const& a, [[maybe_unused]] test_image const& b,
                 [[maybe_unused]] corner const& which, [[maybe_unused]] double on_cpu) {
#if PXCMP_HAS_CUDA
  static comparator subject{{device_choice::parse("cuda")}};
  gpu::device_buffer<std::byte> room_a;
  gpu::device_buffer<std::byte> room_b;
  auto const uploaded = time_views(subject, a.view(), b.view(), which);
  fmt::print(" {:.0f} | {:.0f} | {:.0f} |", uploaded,
             time_automatic(a.view(), b.view(), which, uploaded < on_cpu ? 1.5 : 0.05),
             time_views(subject, a.view_in(room_a.assign_async(a.bytes(), nullptr)),
                        b.view_in(room_b.assign_async(b.bytes(), nullptr)), which));
#endif
}

void run() {
  bool const has_gpu = !find_capabilities().gpus.empty();
  fmt::print("| Case | Pair | 1 thread, µs | All threads |{}\n",
             has_gpu ? " GPU, uploaded | `auto` | GPU, resident |" : "");
  fmt::print("| --- | --- | --: | --: |{}\n", has_gpu ? " --: | --: | --: |" : "");
  comparator one_thread{{device_choice::parse("cpu"), 1}};
  comparator all_threads{{device_choice::parse("cpu")}};
  std::mt19937 random{1};
  for (auto const& each : corners()) {
    test_image a{each.size, each.format_a, each.where};
    test_image b{each.size, each.format_b, each.where};
    for (bool const equal : {true, false}) {
      if (!equal) a.randomise_bits(random);
      if (equal && each.format_b.channels > each.format_a.channels) {
        a.fill(255);
        b.fill(255);
      }
      auto const on_cpu = time_views(all_threads, a.view(), b.view(), each);
      fmt::print("| {} | {} | {:.0f} | {:.0f} |", each.name, equal ? "equal" : "noise",
                 time_views(one_thread, a.view(), b.view(), each), on_cpu);
      if (has_gpu) time_on_gpu(a, b, each, on_cpu);
      fmt::print("\n");
    }
  }
}

}  // namespace
}  // namespace pxcmp::bench

int main() { return pxcmp::bench::run_benchmark(pxcmp::bench::run); }
