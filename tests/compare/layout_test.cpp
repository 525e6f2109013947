// Layouts that only readers make: planes, subsampling, odd depths, named channels, data windows.

#include <vector>

#include <doctest/doctest.h>

#include "compare/pair_scan.hpp"
#include "support/test_device.hpp"

namespace pxcmp::test {
namespace {

scan_engine& engine() {
  static scan_engine shared{{test_device()}};
  return shared;
}

template <class Sample>
frame frame_over(pixel_layout layout, extent size, std::vector<std::vector<Sample>> planes) {
  auto const owner = std::make_shared<decltype(planes)>(std::move(planes));
  frame whole{{size, std::move(layout)}, {.rows = size.height, .owner = owner}};
  for (std::size_t i = 0; i < owner->size(); ++i) {
    whole.pixels.planes.push_back({reinterpret_cast<std::byte const*>((*owner)[i].data()),
                                   whole.header.layout.planes[i].row_bytes(size.width)});
  }
  return whole;
}

template <class Sample>
frame row_of(std::vector<Sample> samples, std::uint32_t max,
             std::vector<std::string> const& names = {"Y"}) {
  auto layout = interleaved_layout(names.size() == 1 ? colour_model::grey : colour_model::other,
                                   sizeof(Sample) == 1 ? sample_type::u8 : sample_type::u16, names);
  for (auto& channel : layout.channels) channel.max = max;
  extent const size{std::ssize(samples) / std::ssize(names), 1};
  return frame_over<Sample>(layout, size, {std::move(samples)});
}

pixel_layout yuv420(sample_type type, std::uint32_t max) {
  auto const bytes = size_of(type);
  return {colour_model::yuv,
          {{bytes}, {bytes, 1, 1}, {bytes, 1, 1}},
          {{"Y", type, 0, 0, max}, {"U", type, 1, 0, max}, {"V", type, 2, 0, max}}};
}

TEST_CASE("a depth that does not divide the wider one is scaled to the nearest value") {
  auto const ten_bit = row_of<std::uint16_t>({0, 1, 512, 1023}, 1023);
  CHECK(compare_frames(engine(), ten_bit, row_of<std::uint16_t>({0, 64, 32800, 65535}, 65535), {})
            .status == verdict::same);
  auto const result =
      compare_frames(engine(), row_of<std::uint8_t>({0, 0, 128, 255}, 255), ten_bit, {});
  CHECK(result.changed == 2);
  CHECK(result.worst == sample_change{0, {}, 2, 2, 0, "Y", 514, 512});
}

TEST_CASE("channels pair up by name, and a missing one makes the images different") {
  auto const one = row_of<std::uint8_t>({1, 2, 3, 4}, 255, {"Z", "id"});
  CHECK(compare_frames(engine(), one, row_of<std::uint8_t>({2, 1, 4, 3}, 255, {"id", "Z"}), {})
            .status == verdict::same);
  auto const result =
      compare_frames(engine(), one, row_of<std::uint8_t>({1, 2, 3, 4}, 255, {"Z", "W"}), {});
  CHECK(result.reason == difference_kind::channels);
  CHECK_FALSE(result.changed);
}

TEST_CASE("ignoring alpha where there is nothing else is refused") {
  auto const matte = row_of<std::uint8_t>({1, 2}, 255, {"A"});
  CHECK_THROWS_AS(static_cast<void>(compare_frames(engine(), matte, matte, {.ignore_alpha = true})),
                  usage_error);
}

TEST_CASE("YUV depths widen by shifting, whichever end of the word holds the bits") {
  auto const narrow = frame_over<std::uint8_t>(yuv420(sample_type::u8, 255), {2, 2},
                                               {{16, 17, 235, 255}, {128}, {240}});
  auto const wide = frame_over<std::uint16_t>(yuv420(sample_type::u16, 1023), {2, 2},
                                              {{64, 68, 940, 1020}, {512}, {960}});
  pixel_layout const p010{colour_model::yuv,
                          {{2}, {4, 1, 1}},
                          {{"Y", sample_type::u16, 0, 0, 1023, 6},
                           {"U", sample_type::u16, 1, 0, 1023, 6},
                           {"V", sample_type::u16, 1, 2, 1023, 6}}};
  auto const padded = frame_over<std::uint16_t>(
      p010, {2, 2}, {{64 << 6, 68 << 6, 940 << 6, 1020 << 6}, {512 << 6, 961 << 6}});

  CHECK(compare_frames(engine(), narrow, wide, {}).status == verdict::same);
  for (auto const* other : {&narrow, &wide}) {
    auto const result = compare_frames(engine(), *other, padded, {});
    CHECK(result.changed == 4);
    CHECK(result.first == sample_change{0, {}, 0, 0, 0, "V", 960, 961});
  }
}

TEST_CASE("frames at different places differ, and their common part is compared") {
  auto const a = row_of<std::uint8_t>({1, 2, 3, 4}, 255);
  auto b = row_of<std::uint8_t>({3, 5, 0, 0}, 255);
  b.header.origin = {2, 0};

  auto const result = compare_frames(engine(), a, b, {});
  CHECK(result.reason == difference_kind::size);
  CHECK(result.total == 2);
  CHECK(result.first == sample_change{0, {}, 1, 1, 0, "Y", 4, 5});
}

TEST_CASE("the allowance holds for each frame, and figures add up over frames") {
  auto const still = row_of<std::uint8_t>({0, 0, 0}, 255);
  compare_options const options{.allow = {1}};
  pair_scan scan{engine(), options};
  scan.add_frames(still, still);
  scan.add_frames(still, row_of<std::uint8_t>({0, 0, 7}, 255));
  scan.add_frames(still, row_of<std::uint8_t>({7, 0, 0}, 255));

  auto const result = scan.finish(3, 3);
  CHECK(result.status == verdict::within);
  CHECK(result.changed == 2);
  CHECK(result.total == 9);
  CHECK(result.changed_frames == 2);
  CHECK(result.box == rect{0, 0, 3, 1});
  CHECK(result.first == sample_change{1, {}, 2, 2, 0, "Y", 0, 7});
  CHECK(result.worst == result.first);
}

}  // namespace
}  // namespace pxcmp::test
