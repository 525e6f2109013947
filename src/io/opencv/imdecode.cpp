#include "io/opencv/imdecode.hpp"

#include <limits>

#include <opencv2/imgcodecs.hpp>

#include "pxcmp/opencv.hpp"

namespace pxcmp::io {
namespace {

/// OpenCV cannot be asked for a header alone, but it allocates the image right after reading one.
class limited_allocator final : public cv::MatAllocator {
 public:
  explicit limited_allocator(open_request const& request) : request_{request} {
    cv::Mat::setDefaultAllocator(this);
  }
  ~limited_allocator() override { cv::Mat::setDefaultAllocator(nullptr); }

  cv::UMatData* allocate(int dims, int const* sizes, int type, void* data, std::size_t* step,
                         cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    if (dims == 2) {
      extent const size{sizes[1], sizes[0]};
      request_.check_size(size);
      request_.announce_memory(size, CV_ELEM_SIZE(type));
    }
    return standard_.allocate(dims, sizes, type, data, step, flags, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    return standard_.allocate(data, flags, usage);
  }
  void deallocate(cv::UMatData* data) const override { standard_.deallocate(data); }

 private:
  cv::MatAllocator const& standard_ = *cv::Mat::getStdAllocator();
  open_request const& request_;
};

}  // namespace

frame imdecode(std::span<std::byte const> bytes, open_request const& request) {
  if (bytes.size() > std::numeric_limits<int>::max()) {
    request.file->fail("OpenCV reads at most 2 GiB");
  }
  cv::setNumThreads(0);
  limited_allocator allocator{request};
  auto const image = std::make_shared<cv::Mat>();
  try {
    cv::Mat const encoded{1, static_cast<int>(bytes.size()), CV_8U,
                          const_cast<std::byte*>(bytes.data())};
    *image = cv::imdecode(encoded, cv::IMREAD_UNCHANGED);
  } catch (cv::Exception const& failure) {
    request.file->fail("OpenCV cannot decode it: " + failure.err.substr(0, failure.err.find('\n')));
  }
  if (image->empty()) {
    request.file->fail("damaged, cut short, or of a kind that OpenCV cannot decode");
  }
  auto decoded = frame_of(view_of(*image));
  decoded.pixels.owner = image;
  return decoded;
}

}  // namespace pxcmp::io
