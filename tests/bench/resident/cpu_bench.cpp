// Times comparisons of images in host memory against OpenCV and memcmp, and prints a table.

#include <cstring>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#if CV_VERSION_MAJOR >= 5
#include <opencv2/geometry.hpp>
#endif

#include "pxcmp/opencv.hpp"
#include "stopwatch.hpp"

namespace pxcmp::bench {
namespace {

/// The same statistics from OpenCV's calls, with their buffers reused. `sum` and `dot` are
/// vectorised, where `norm` is not.
class opencv_statistics {
 public:
  /// Returns the number of changed pixels.
  int operator()(cv::Mat const& a, cv::Mat const& b) {
    cv::absdiff(a, b, gaps_);
    sum_ = cv::sum(gaps_.reshape(1))[0];
    if (sum_ == 0) return 0;
    cv::split(gaps_, channels_);
    auto& peaks = channels_.front();
    for (std::size_t c = 1; c < channels_.size(); ++c) cv::max(peaks, channels_[c], peaks);
    cv::compare(peaks, 0, changed_, cv::CMP_GT);
    cv::minMaxLoc(peaks, nullptr, &largest_, nullptr, &worst_);
    box_ = cv::boundingRect(changed_);
    cv::minMaxLoc(changed_.row(box_.y), nullptr, nullptr, nullptr, &first_);
    squares_ = gaps_.dot(gaps_);
    return cv::countNonZero(changed_);
  }

 private:
  cv::Mat gaps_;
  std::vector<cv::Mat> channels_;
  cv::Mat changed_;
  double largest_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  cv::Point first_;
  cv::Point worst_;
  cv::Rect box_;
};

cv::Mat noise(cv::Size size, int type) {
  cv::Mat image{size, type};
  cv::randu(image, 0, image.depth() == CV_8U ? 256 : image.depth() == CV_16U ? 65536 : 1);
  return image;
}

/// One thread's speed on equal images as a share of memcmp's. They take turns, since what the
/// caches hold drifts from one series to the next.
double share_of_memcmp(cv::Mat const& a, cv::Mat const& b) {
  comparator subject{{device_choice::parse("cpu"), 1}};
  std::vector<double> shares(11);
  for (auto& share : shares) {
    share =
        median_microseconds(
            1, [&](int) { require(std::memcmp(a.data, b.data, a.total() * a.elemSize()) == 0); }) /
        median_microseconds(
            1, [&](int) { require(subject.compare(view_of(a), view_of(b)).passed()); });
  }
  return median(shares);
}

void time_pair(cv::Mat const& a, cv::Mat const& b, bool equal) {
  constexpr int repeats = 7;
  opencv_statistics peer;
  auto const changed = peer(a, b);
  auto const time_threads = [&](int threads) {
    comparator subject{{device_choice::parse("cpu"), threads}};
    return median_microseconds(
        repeats, [&](int) { require(subject.compare(view_of(a), view_of(b)).changed == changed); });
  };
  double const one = time_threads(1);
  double const all = time_threads(0);
  double const opencv = median_microseconds(repeats, [&](int) { require(peer(a, b) == changed); });
  fmt::print(" {:.0f} | {:.0f} | {:.0f} | {:.1f}x |", one, all, opencv, opencv / all);
  if (equal) fmt::print(" {:.0f}%", 100 * share_of_memcmp(a, b));
  fmt::print(" |\n");
}

void run() {
  fmt::print(
      "| Format | Size | Pair | 1 thread, µs | All threads | OpenCV | Speed-up | 1 thread against "
      "memcmp |\n");
  fmt::print("| --- | --- | --- | --: | --: | --: | --: | --: |\n");
  for (auto const& [name, type] : {std::pair{"grey8", CV_8UC1},
                                   {"RGB8", CV_8UC3},
                                   {"RGBA8", CV_8UC4},
                                   {"RGB16", CV_16UC3},
                                   {"RGBA float", CV_32FC4}}) {
    for (auto const& [label, size] :
         {std::pair{"1080p", cv::Size{1920, 1080}}, {"4K", {3840, 2160}}}) {
      auto const a = noise(size, type);
      for (std::string_view const content : {"equal", "last pixel", "all different"}) {
        auto b = content == "all different" ? noise(size, type) : a.clone();
        if (content == "last pixel") b.data[b.total() * b.elemSize() - 1] ^= 1;
        fmt::print("| {} | {} | {} |", name, label, content);
        time_pair(a, b, content == "equal");
      }
    }
  }
}

}  // namespace
}  // namespace pxcmp::bench

int main() { return pxcmp::bench::run_benchmark(pxcmp::bench::run); }
