// A subsampled sample changes each pixel that it covers, but enters the means once.

#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include <doctest/doctest.h>

#include "compare/pair_scan.hpp"
#include "support/reference.hpp"
#include "support/test_device.hpp"

namespace pxcmp::test {
namespace {

/// The planes of U and V: 4:2:0 twice, 4:2:2, 4:4:0, 4:1:1, 4:1:0, 4:4:4, and as EXR's are read.
constexpr std::array<plane_layout, 11> chroma_planes{{{1, 1, 1},
                                                      {1, 1, 1},
                                                      {1, 1, 0},
                                                      {1, 0, 1},
                                                      {1, 2, 0},
                                                      {1, 2, 2},
                                                      {1, 0, 0},
                                                      {1, 0, 0, 2, 2},
                                                      {1, 0, 0, 3, 2},
                                                      {1, 0, 0, 6, 3},
                                                      {1, 0, 0, 70, 5}}};

extent sampling_of(plane_layout const& plane) {
  return {plane.repeat_x << plane.shift_x, plane.repeat_y << plane.shift_y};
}

/// With `is_interleaved`, U and V share a plane, as in NV12.
pixel_layout yuv_layout(sample_type type, plane_layout chroma, bool is_interleaved) {
  auto const bytes = size_of(type);
  auto const max = unsigned_max(type);
  chroma.pixel_bytes = is_interleaved ? 2 * bytes : bytes;
  pixel_layout layout{colour_model::yuv,
                      {{bytes}, chroma},
                      {{"Y", type, 0, 0, max}, {"U", type, 1, 0, max}, {"V", type, 1, bytes, max}}};
  if (is_interleaved) return layout;
  layout.planes.push_back(chroma);
  layout.channels[2] = {"V", type, 2, 0, max};
  return layout;
}

/// A frame with a few samples set. `full` gets the same pixels with no subsampling.
frame sparse_frame(pixel_layout const& layout, test_image& full, std::mt19937& random) {
  frame whole{{full.size(), layout}, {}};
  whole.pixels = blank_frame(whole.header);
  auto const [width, height] = full.size();
  auto const bytes = size_of(full.format().sample);
  for (int c = 0; c < 3; ++c) {
    auto const& channel = layout.channels[c];
    auto const& plane = layout.planes[channel.plane];
    auto const [data, stride] = whole.pixels.planes[channel.plane];
    auto const sampling = sampling_of(plane);
    for (std::int64_t i = 0; i < width * height; ++i) {
      auto const [x, y] = divide(i, width);
      point const corner{x - x % sampling.width, y - y % sampling.height};
      double fresh = random() % 10 == 0 ? static_cast<double>(random() % 9) : 0;
      if (fresh == 8 && is_float(channel.type) && width % 3 == 0) fresh = NAN;
      full.set({x, y}, c, corner == point{x, y} ? fresh : full.get(corner, c));
      std::memcpy(const_cast<std::byte*>(data) + (y >> plane.shift_y) * stride +
                      (x >> plane.shift_x) * plane.pixel_bytes + channel.offset,
                  &full.bytes()[(3 * i + c) * bytes], bytes);
    }
  }
  return whole;
}

/// They never ignore the last pixel.
compare_options random_options(extent size, std::mt19937& random) {
  auto const below = [&](std::int64_t limit) { return static_cast<int>(random() % limit); };
  compare_options options{.tolerance = {1.0 * below(3)}};
  if (size.width > 1 && below(2) == 0) {
    int const x = below(size.width - 1);
    options.ignore = {{x, below(size.height), 1 + below(size.width - 1 - x), 1 + below(4)}};
  }
  if (below(4) == 0) {
    pixel_mask mask{size};
    for (auto left = size.pixels() - 1; left > 0; --left) {
      mask.add(divide(below(size.pixels() - 1), size.width));
    }
    options.mask = std::make_shared<pixel_mask>(mask);
  }
  if (below(3) == 0) {
    options.block = std::array{2, 3, 4, 8, 16}[below(5)];
    options.tolerance.value /= 8;
  } else if (below(4) == 0) {
    options.rtol = 0.5;
  }
  options.per_channel = below(2) == 0;
  return options;
}

TEST_CASE("subsampled frames match the reference, in any mixture and however the rows arrive") {
  scan_engine engine{{test_device()}};
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    std::mt19937 random{seed};
    auto const below = [&](std::int64_t limit) { return static_cast<int>(random() % limit); };
    extent const size{1 + below(seed % 16 == 0 ? 4500 : 150), 1 + below(11)};
    auto const type = std::array{sample_type::u8, sample_type::u16, sample_type::f32}[below(3)];
    auto const chroma_a = chroma_planes[below(chroma_planes.size())];
    auto const chroma_b = below(3) == 0 ? chroma_planes[below(chroma_planes.size())] : chroma_a;
    std::vector<test_image> full(2, test_image{size, {type, 3}});
    auto const a = sparse_frame(yuv_layout(type, chroma_a, below(3) == 0), full[0], random);
    auto const b = sparse_frame(yuv_layout(type, chroma_b, below(3) == 0), full[1], random);
    auto const options = random_options(size, random);

    pair_scan scan{engine, options};
    scan.begin_frame(a.header, b.header);
    for (std::int64_t top = 0, rows = 0; top < size.height; top += rows) {
      rows = 1 + below(size.height - top);
      scan.add_rows(rows_of(a.pixels, a.header.layout, top, rows), b.pixels);
    }
    scan.end_frame();

    extent const chroma{std::gcd(sampling_of(chroma_a).width, sampling_of(chroma_b).width),
                        std::gcd(sampling_of(chroma_a).height, sampling_of(chroma_b).height)};
    auto const by_sample = reference_compare(full[0], full[1], options, {{1, 1}, chroma, chroma});
    // Blocks of whole pixels are held to a plain version elsewhere.
    auto expected = options.block == 1 ? by_sample
                                       : compare_frames(engine, frame_of(full[0].view()),
                                                        frame_of(full[1].view()), options);
    expected.mae = by_sample.mae;
    expected.rmse = by_sample.rmse;
    expected.psnr = by_sample.psnr;
    expected.nan_a = by_sample.nan_a;
    expected.nan_b = by_sample.nan_b;
    expected.channels = by_sample.channels;
    for (auto* change : {&expected.first, &expected.worst}) {
      if (*change) (*change)->channel = "YUV"[std::string_view{"RGB"}.find((*change)->channel)];
    }
    check_equal(scan.finish(1, 1), expected);
  }
}

}  // namespace
}  // namespace pxcmp::test
