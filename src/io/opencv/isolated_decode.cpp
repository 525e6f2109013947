#include "io/opencv/isolated_decode.hpp"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <limits>

#include <fcntl.h>
#include <opencv2/imgcodecs.hpp>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file_descriptor.hpp"
#include "pxcmp/opencv.hpp"

namespace pxcmp::io {
namespace {

/// What the child writes at the start of the shared file, once any pixels are in place.
struct verdict {
  extent size;
  pixel_format format;
  bool decoded = false;
};
constexpr off_t pixels_offset = 4096;

bool write_at(int file, void const* data, std::size_t size, off_t offset) {
  for (std::size_t done = 0; done < size;) {
    auto const count = pwrite(file, static_cast<char const*>(data) + done, size - done,
                              offset + static_cast<off_t>(done));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

[[noreturn]] void report(int file, verdict const& result) {
  _exit(write_at(file, &result, sizeof result, 0) ? 0 : 1);
}

/// OpenCV cannot be asked for a header alone, but it allocates the image right after reading one.
class limited_allocator final : public cv::MatAllocator {
 public:
  limited_allocator(int file, std::int64_t max_pixels) : file_{file}, max_pixels_{max_pixels} {}

  cv::UMatData* allocate(int dims, int const* sizes, int type, void* data, std::size_t* step,
                         cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    if (dims == 2 && std::int64_t{sizes[0]} * sizes[1] > max_pixels_)
      report(file_, {{sizes[1], sizes[0]}});
    return standard_.allocate(dims, sizes, type, data, step, flags, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    return standard_.allocate(data, flags, usage);
  }
  void deallocate(cv::UMatData* data) const override { standard_.deallocate(data); }

 private:
  cv::MatAllocator const& standard_ = *cv::Mat::getStdAllocator();
  int file_;
  std::int64_t max_pixels_;
};

[[noreturn]] void decode_as_child(std::span<std::byte const> bytes, std::int64_t max_pixels,
                                  int file) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  rlimit const no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  int const nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  try {
    cv::setNumThreads(0);  // The parent's worker threads do not exist here.
    limited_allocator allocator{file, max_pixels};
    cv::Mat::setDefaultAllocator(&allocator);
    cv::Mat const encoded{1, static_cast<int>(bytes.size()), CV_8U,
                          const_cast<std::byte*>(bytes.data())};
    auto const image = cv::imdecode(encoded, cv::IMREAD_UNCHANGED);
    auto const view = view_of(image);
    bool const written =
        image.isContinuous() &&
        write_at(file, image.data, image.total() * image.elemSize(), pixels_offset);
    report(file, {view.size, view.format, written});
  } catch (...) {
    _exit(1);
  }
}

}  // namespace

frame isolated_decode(std::span<std::byte const> bytes, open_request const& request) {
  auto const& input = *request.file;
  if (bytes.size() > std::numeric_limits<int>::max()) input.fail("OpenCV reads at most 2 GiB");
  file_descriptor const shared{memfd_create("pxcmp-opencv", MFD_CLOEXEC)};
  pid_t const child = shared ? fork() : -1;
  if (child < 0) input.fail("cannot start OpenCV: " + system_cause());
  if (child == 0) decode_as_child(bytes, request.options.max_pixels, shared.get());
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }

  verdict result;
  if (pread(shared.get(), &result, sizeof result, 0) != sizeof result) result = {};
  if (result.size.width > 0) request.check_size(result.size);
  if (!result.decoded) input.fail("damaged, cut short, or of a kind that OpenCV cannot decode");
  std::size_t const size = pixels_offset + result.size.pixels() * result.format.pixel_bytes();
  void* const mapped = mmap(nullptr, size, PROT_READ, MAP_SHARED | MAP_POPULATE, shared.get(), 0);
  if (mapped == MAP_FAILED) input.fail(system_cause());
  std::shared_ptr<void> owner{mapped, [size](void* address) { munmap(address, size); }};
  auto image =
      frame_of({static_cast<char const*>(mapped) + pixels_offset, result.size, result.format});
  image.pixels.owner = std::move(owner);
  return image;
}

}  // namespace pxcmp::io
