// The parts of JPEG XL that only libjxl's own interface can write.

#include <array>
#include <vector>

#include <doctest/doctest.h>
#include <jxl/encode_cxx.h>

#include "io/open_source.hpp"

namespace pxcmp::io {
namespace {

/// One pixel of grey and depth in each layer. Each layer covers the one before.
std::vector<std::byte> layered(std::vector<std::array<std::uint8_t, 2>> const& layers) {
  auto const encoder = JxlEncoderMake(nullptr);
  JxlBasicInfo info;
  JxlEncoderInitBasicInfo(&info);
  info.xsize = info.ysize = info.num_color_channels = info.num_extra_channels = 1;
  info.uses_original_profile = JXL_TRUE;
  JxlEncoderSetBasicInfo(encoder.get(), &info);
  JxlExtraChannelInfo depth;
  JxlEncoderInitExtraChannelInfo(JXL_CHANNEL_DEPTH, &depth);
  JxlEncoderSetExtraChannelInfo(encoder.get(), 0, &depth);
  JxlColorEncoding grey;
  JxlColorEncodingSetToSRGB(&grey, JXL_TRUE);
  JxlEncoderSetColorEncoding(encoder.get(), &grey);
  auto* const settings = JxlEncoderFrameSettingsCreate(encoder.get(), nullptr);
  JxlEncoderSetFrameLossless(settings, JXL_TRUE);
  JxlPixelFormat const format{.num_channels = 1, .data_type = JXL_TYPE_UINT8};
  for (auto const& layer : layers) {
    JxlEncoderAddImageFrame(settings, &format, &layer[0], 1);
    JxlEncoderSetExtraChannelBuffer(settings, &format, &layer[1], 1, 0);
  }
  JxlEncoderCloseInput(encoder.get());
  std::vector<std::byte> content(4096);
  auto* next = reinterpret_cast<std::uint8_t*>(content.data());
  auto room = content.size();
  REQUIRE(JxlEncoderProcessOutput(encoder.get(), &next, &room) == JXL_ENC_SUCCESS);
  content.resize(content.size() - room);
  return content;
}

/// Each channel of each frame.
std::vector<int> samples_of(std::vector<std::byte> content) {
  auto const reader = open_source({std::make_shared<input_file>("a.jxl", std::move(content))});
  std::vector<int> samples;
  while (auto const image = read_frame(*reader)) {
    for (auto const& channel : image->header.layout.channels) {
      samples.push_back(std::to_integer<int>(*image->pixels.planes[channel.plane].data));
    }
  }
  return samples;
}

TEST_CASE("a JPEG XL file's extra channels are read") {
  CHECK(samples_of(layered({{10, 20}})) == std::vector{10, 20});
}

TEST_CASE("a JPEG XL file's layers follow its composed picture, also those that are covered") {
  CHECK(samples_of(layered({{10, 20}, {30, 40}})) == std::vector{30, 40, 10, 20, 30, 40});
}

}  // namespace
}  // namespace pxcmp::io
