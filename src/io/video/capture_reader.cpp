// The module that reads cameras, and under --reader opencv video too, with OpenCV's VideoCapture.

#include <chrono>
#include <utility>

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/videoio.hpp>
#include <sys/mman.h>

#include "core/module.hpp"
#include "io/ffmpeg/failure.hpp"
#include "io/source.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::io::video {
namespace {

class capture_source : public source {
 public:
  std::optional<frame_header> next_frame() final {
    auto const image = std::make_shared<cv::Mat>();
    if (!guarded([&] { return capture_.read(*image); }) || image->empty()) {
      if (!started_) fail("OpenCV gets no frame from it");
      check_ending();
      return std::nullopt;
    }
    started_ = true;
    if (image->depth() != CV_8U) fail("OpenCV gives samples that are not 8-bit");
    request_.check_size({image->cols, image->rows}, name_);
    auto [header, pixels] = frame_of({image->data,
                                      {image->cols, image->rows},
                                      {sample_type::u8, image->channels(), channel_order::bgr},
                                      static_cast<std::ptrdiff_t>(image->step[0])});
    header.time = time();
    pixels_ = std::move(pixels);
    pixels_.owner = image;
    return header;
  }

  strip read_strip(byte_buffer& /*storage*/) final { return std::move(pixels_); }

  [[nodiscard]] std::string description() const final {
    return "VideoCapture (OpenCV " CV_VERSION ")";
  }

 protected:
  capture_source(std::string name, open_request request)
      : name_{std::move(name)}, request_{std::move(request)} {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  }

  [[noreturn]] void fail(std::string const& cause) const { throw file_error{name_, cause}; }

  /// With the back end named, OpenCV cannot take `path` for a pattern or a pipeline.
  void open(std::string const& path, cv::VideoCaptureAPIs back_end, char const* failure) {
    if (!guarded([&] { return capture_.open(path, back_end); })) fail(failure);
  }

  /// That of the frame just read, in seconds.
  [[nodiscard]] virtual std::optional<double> time() = 0;
  /// OpenCV has given no frame, which is all that it says of any failure.
  virtual void check_ending() = 0;

  std::string name_;
  open_request request_;
  cv::VideoCapture capture_;

 private:
  template <class Call>
  bool guarded(Call const& call) const {
    try {
      return call();
    } catch (cv::Exception const& failure) {
      fail("OpenCV failed: " + failure.err);
    }
  }

  bool started_ = false;
  strip pixels_;
};

class camera final : public capture_source {
 public:
  camera(std::string const& name, open_request const& request) : capture_source{name, request} {
    open(name, cv::CAP_V4L2, "OpenCV cannot open it as a camera");
  }

 private:
  using clock = std::chrono::steady_clock;

  std::optional<double> time() override {
    auto const now = clock::now();
    start_ = start_.value_or(now);
    return std::chrono::duration<double>{now - *start_}.count();
  }

  void check_ending() override { fail("the camera stopped giving frames"); }

  std::optional<clock::time_point> start_;
};

/// OpenCV opens files by name, so what came through a pipe is put in a file in memory.
file_descriptor copy_to_memory(input_file& file) {
  file_descriptor copy{memfd_create("pxcmp", MFD_CLOEXEC)};
  byte_buffer piece{1 << 16};
  std::uint64_t at = 0;
  while (auto const count = file.read_some(at, piece.bytes())) {
    if (write(copy.get(), piece.data(), count) != static_cast<ssize_t>(count)) {
      file.fail("cannot be copied for OpenCV: " + system_cause());
    }
    file.forget_before(at += count);
  }
  lseek(copy.get(), 0, SEEK_SET);
  return copy;
}

/// OpenCV may come with an FFmpeg of its own, which would print its errors.
void quieten_opencvs_ffmpeg() {
  using callback_setter = void(decltype(&ffmpeg::drop_message));
  // The search covers the libraries that this module loaded, and not those of other modules.
  if (auto* const setter = dlsym(RTLD_DEFAULT, "av_log_set_callback")) {
    reinterpret_cast<callback_setter*>(setter)(ffmpeg::drop_message);
  }
}

/// OpenCV hides damage, takes any failure for the end, and gives the last frames the time 0. So
/// our own reader goes through the file in step with it.
class captured_file final : public capture_source {
 public:
  explicit captured_file(open_request const& request)
      : capture_source{request.file->name(), request} {
    auto& file = *request.file;
    bool const has_name = file.seekable() && file.name() != "-";
    contents_ = has_name ? file_descriptor{::open(file.name().c_str(), O_RDONLY | O_CLOEXEC)}
                         : copy_to_memory(file);
    if (!contents_) file.fail(system_cause());
    // A name that FFmpeg cannot take for a URL, and that has no extension to go by.
    auto const path = fmt::format("/proc/self/fd/{}", contents_.get());
    request_.file = std::make_shared<input_file>(
        file.name(), file_descriptor{fcntl(contents_.get(), F_DUPFD_CLOEXEC, 0)});
    request_.options.reader = reader_choice::automatic;
    // This refuses playlists before OpenCV could follow them.
    own_reader_ = load_module<reader_factory>("video_reader")(request_);
    if (request.options.stream.value_or(0) != 0) file.fail("OpenCV reads only video stream 0");
    quieten_opencvs_ffmpeg();
    open(path, cv::CAP_FFMPEG, "OpenCV cannot open it as a video");
  }

  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return own_reader_->expected_frames();
  }

 private:
  std::optional<double> time() override {
    auto const header = next_of_own_reader();
    return header ? header->time : std::nullopt;
  }

  void check_ending() override {
    if (!next_of_own_reader()) return;
    while (next_of_own_reader()) continue;  // Damage is the better message.
    fail("OpenCV stops before its last frame");
  }

  std::optional<frame_header> next_of_own_reader() {
    auto const next = has_ended_ ? std::nullopt : read_frame(*own_reader_);
    has_ended_ = !next;
    return next ? std::optional{next->header} : std::nullopt;
  }

  file_descriptor contents_;
  std::unique_ptr<source> own_reader_;
  bool has_ended_ = false;
};

std::unique_ptr<source> open_capture(std::string const& name, open_request const& request) {
  if (!request.file) return std::make_unique<camera>(name, request);
  return std::make_unique<captured_file>(request);
}

}  // namespace
}  // namespace pxcmp::io::video

PXCMP_MODULE_ENTRY(pxcmp::io::video::open_capture)
