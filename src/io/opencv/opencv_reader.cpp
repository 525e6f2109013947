// The module that reads a still image as an OpenCV program would.

#include <limits>

#include <opencv2/imgcodecs.hpp>

#include "core/module.hpp"
#include "io/source.hpp"
#include "pxcmp/opencv.hpp"

namespace pxcmp::io {
namespace {

class opencv_source final : public source {
 public:
  explicit opencv_source(open_request const& request) {
    auto& file = *request.file;
    if (file.size() > std::numeric_limits<int>::max()) file.fail("OpenCV reads at most 2 GiB");
    auto const bytes = file.read_all();
    auto const image = std::make_shared<cv::Mat>();
    try {
      cv::Mat const encoded{1, static_cast<int>(bytes.size()), CV_8U, bytes.data()};
      *image = cv::imdecode(encoded, cv::IMREAD_UNCHANGED);
    } catch (cv::Exception const& failure) {
      file.fail("OpenCV cannot decode it: " + failure.err);
    }
    if (image->empty()) file.fail("not an image that OpenCV can decode");
    request.check_size({image->cols, image->rows});
    frame_ = frame_of(view_of(*image));
    frame_.pixels.owner = image;
  }

  std::optional<frame_header> next_frame() override {
    if (std::exchange(started_, true)) return std::nullopt;
    return frame_.header;
  }
  strip read_strip(byte_buffer& /*storage*/) override { return frame_.pixels; }
  [[nodiscard]] std::string description() const override { return "OpenCV " CV_VERSION; }

 private:
  frame frame_;
  bool started_ = false;
};

std::unique_ptr<source> open_with_opencv(open_request const& request) {
  return std::make_unique<opencv_source>(request);
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_with_opencv)
