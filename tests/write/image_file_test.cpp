#include "pxcmp/image_file.hpp"

#include <random>

#include <doctest/doctest.h>

#include "pxcmp/compare.hpp"
#include "support/scratch_folder.hpp"
#include "support/test_image.hpp"

using namespace pxcmp;

TEST_CASE("any view that is written as an array is read back in its own format") {
  test::scratch_folder const folder;
  std::mt19937 random{1};
  for (int sample = 0; sample <= static_cast<int>(sample_type::f64); ++sample) {
    for (int channels = 1; channels <= 6; ++channels) {
      CAPTURE(sample);
      CAPTURE(channels);
      pixel_format const format{static_cast<sample_type>(sample), channels};
      auto const order = sample % 2 == 0 ? channel_order::rgb : channel_order::bgr;
      test::test_image original{
          {13, 7}, {format.sample, channels, order}, {.padding = 3, .bottom_up = channels == 1}};
      original.randomise_bits(random);
      write_image(folder.file("a.npy"), original.view());

      auto const read = read_image(folder.file("a.npy"),
                                   {.axes = channels > 1 ? array_axes::hwc : array_axes::hw});
      CHECK(read.format == format);
      CHECK(compare(original.view(), read.view()).status == verdict::same);
    }
  }
}

TEST_CASE("an image is read with its channels' names, and one frame at a time") {
  auto const whole = read_image("data/formats/rgba.png");
  auto const green = read_image("data/formats/rgba_planar.tif", {.channels = {"G"}});
  CHECK(whole.channel_names == std::vector<std::string>{"R", "G", "B", "A"});
  CHECK(green.channel_names == std::vector<std::string>{"G"});
  REQUIRE(green.samples.size() == 21 * 19);
  CHECK(green.samples.back() == whole.samples[whole.samples.size() - 3]);

  CHECK_THROWS_AS(static_cast<void>(read_image("data/formats/frames.png")), file_error);
  CHECK(read_image("data/formats/frames.png", {.skip = 2, .frames = 1}).size == extent{21, 19});
}

TEST_CASE("chosen channels are saved as they were read") {
  test::scratch_folder const folder;
  auto const saved = folder.file("colour.npy");
  auto const expected = read_image("data/formats/rgba.png", {.channels = {"R", "G", "B"}});
  write_image(saved, expected.view());
  CHECK(expected.format == rgb8);
  CHECK(read_image(saved).samples == expected.samples);
}

TEST_CASE("a format that would lose samples is refused") {
  test::scratch_folder const folder;
  float const sample = 0.5F;
  CHECK_THROWS_AS(write_image(folder.file("a.png"), {&sample, {1, 1}, {sample_type::f32}}),
                  file_error);
}
