// The module that reads any still image as an OpenCV program would, if that is asked for.

#include <opencv2/core/version.hpp>

#include "core/module.hpp"
#include "io/opencv/imdecode.hpp"
#include "io/parts/single_frame.hpp"

namespace pxcmp::io {
namespace {

std::unique_ptr<source> open_with_opencv(open_request const& request) {
  auto const decode = [request] { return imdecode(request.file->read_all().bytes(), request); };
  return std::make_unique<single_frame>(decode, "OpenCV " CV_VERSION);
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_with_opencv)
