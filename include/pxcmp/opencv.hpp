// Opt-in: comparing cv::Mat. Link OpenCV's core library yourself.
#pragma once

#include <opencv2/core/mat.hpp>

#include "pxcmp/compare.hpp"

namespace pxcmp {

/// A view of `image`, whose colour channels are in OpenCV's order: blue, green, red.
/// @throws usage_error if it is not a two-dimensional array of samples that pxcmp knows.
[[nodiscard]] inline image_view view_of(cv::Mat const& image) {
  if (image.empty() || image.dims != 2)
    throw usage_error{"a cv::Mat is empty or not 2-dimensional"};
  auto const sample = [&] {
    switch (image.depth()) {
      case CV_8U:
        return sample_type::u8;
      case CV_8S:
        return sample_type::i8;
      case CV_16U:
        return sample_type::u16;
      case CV_16S:
        return sample_type::i16;
#ifdef CV_32U
      case CV_32U:
        return sample_type::u32;
#endif
      case CV_32S:
        return sample_type::i32;
      case CV_16F:
        return sample_type::f16;
      case CV_32F:
        return sample_type::f32;
      case CV_64F:
        return sample_type::f64;
      default:
        throw usage_error{"a cv::Mat has a depth that pxcmp does not compare"};
    }
  }();
  return {image.data,
          {image.cols, image.rows},
          {sample, image.channels(), channel_order::bgr},
          static_cast<std::ptrdiff_t>(image.step[0])};
}

[[nodiscard]] inline comparison compare(cv::Mat const& a, cv::Mat const& b,
                                        compare_options const& options = {}) {
  return compare(view_of(a), view_of(b), options);
}

}  // namespace pxcmp
