#include "compare/subjects.hpp"

#include <memory>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "compare/pair_scan.hpp"
#include "core/instruction_set.hpp"
#include "support/reference.hpp"
#include "support/test_device.hpp"

#if PXCMP_HAS_CUDA
#include "gpu/resources.hpp"
#endif

namespace pxcmp::test {
namespace {

subject on_cpu(cpu::instruction_set set, int threads) {
  auto const engine = std::make_shared<scan_engine>(comparator_settings{.threads = threads}, set);
  return {fmt::format("{} on {} threads", cpu::name_of(set), threads),
          [engine](test_image const& a, test_image const& b, compare_options const& options) {
            return compare_frames(*engine, frame_of(a.view()), frame_of(b.view()), options);
          }};
}

#if PXCMP_HAS_CUDA
/// A copy on the GPU, in a buffer of exactly its size so that memcheck sees any read beyond.
image_view placed(test_image const& image, memory_space memory,
                  gpu::device_buffer<std::byte>& room) {
  return memory == memory_space::host ? image.view()
                                      : image.view_in(room.assign_async(image.bytes(), nullptr));
}

subject on_gpu(std::string name, memory_space memory_a, memory_space memory_b) {
  auto const tool = std::make_shared<comparator>(comparator_settings{test_device(), 3});
  return {std::move(name),
          [=](test_image const& a, test_image const& b, compare_options const& options) {
            gpu::device_buffer<std::byte> room_a;
            gpu::device_buffer<std::byte> room_b;
            return tool->compare(placed(a, memory_a, room_a), placed(b, memory_b, room_b), options);
          }};
}
#endif

std::vector<subject> make_subjects() {
  std::vector<subject> all;
#if PXCMP_HAS_CUDA
  if (test::on_gpu()) {
    return {on_gpu("uploaded", memory_space::host, memory_space::host),
            on_gpu("resident", memory_space::device, memory_space::device),
            on_gpu("one resident", memory_space::host, memory_space::device)};
  }
#endif
  for (auto const set : cpu::usable_instruction_sets()) all.push_back(on_cpu(set, 1));
  all.push_back(on_cpu(cpu::best_instruction_set(), 5));
  return all;
}

}  // namespace

std::vector<subject> const& subjects() {
  static auto const all = make_subjects();
  return all;
}

void check_all(test_image const& a, test_image const& b, compare_options options) {
  options.goal = compare_goal::statistics;
  if ((options.mask || !options.ignore.empty()) && reference_compare(a, b, options).total == 0) {
    for (auto const& each : subjects()) CHECK_THROWS_AS(each.compare(a, b, options), usage_error);
    return;
  }
  for (auto const goal : {compare_goal::statistics, compare_goal::first_change}) {
    options.goal = goal;
    if (goal != compare_goal::statistics) options.per_channel = false;
    auto const expected = reference_compare(a, b, options);
    for (auto const& each : subjects()) {
      INFO(doctest::String{each.name.c_str()}, ", goal ", static_cast<int>(goal));
      check_equal(each.compare(a, b, options), expected);
    }
  }
}

}  // namespace pxcmp::test
