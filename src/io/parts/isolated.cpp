#include "io/parts/isolated.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file_descriptor.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::io {
namespace {

/// What the child writes at the start of the shared file, once any pixels are in place.
struct verdict {
  extent size;
  pixel_format format;
  /// Those of the first four channels.
  std::array<std::uint32_t, 4> maxima{};
  std::array<char, 128> colour_tags{};
  /// If not 0, the child stopped because it needs this many bytes.
  std::int64_t wanted_bytes = 0;
  /// Empty if it succeeded.
  std::array<char, 512> cause{};

  [[nodiscard]] pixel_layout layout() const {
    auto described = layout_of(format);
    for (int i = 0; i < std::min(format.channels, 4); ++i) described.channels[i].max = maxima[i];
    return described;
  }
};
constexpr off_t pixels_offset = 4096;

bool write_at(int shared, void const* data, std::size_t size, off_t offset) {
  for (std::size_t done = 0; done < size;) {
    auto const count = pwrite(shared, static_cast<char const*>(data) + done, size - done,
                              offset + static_cast<off_t>(done));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

verdict write_pixels(frame const& image, input_file const& file, int shared) {
  auto const& layout = image.header.layout;
  auto const size = image.header.size;
  auto const& first = layout.channels.front();
  pixel_format const format{first.type, static_cast<int>(layout.channels.size()),
                            first.offset == 0 ? channel_order::rgb : channel_order::bgr};
  verdict result{size, format};
  for (int i = 0; i < std::min(format.channels, 4); ++i) result.maxima[i] = layout.channels[i].max;
  if (layout != result.layout()) file.fail("it decodes to an unexpected layout");
  auto const [data, stride] = image.pixels.planes[0];
  auto const row_bytes = size.width * format.pixel_bytes();
  auto const rows_at_once = stride == row_bytes ? size.height : 1;
  for (std::int64_t y = 0; y < size.height; y += rows_at_once) {
    if (!write_at(shared, data + y * stride, rows_at_once * row_bytes,
                  pixels_offset + y * row_bytes)) {
      file.fail(system_cause());
    }
  }
  image.header.colour_tags.copy(result.colour_tags.data(), result.colour_tags.size() - 1);
  return result;
}

[[noreturn]] void exit_with(verdict const& result, int shared) {
  _exit(write_at(shared, &result, sizeof result, 0) ? 0 : 1);
}

[[noreturn]] void run_as_child(open_request const& request, isolated_decoder const& decode,
                               int shared) {
  auto const& file = *request.file;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  rlimit const no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  int const nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  verdict result;
  try {
    result = write_pixels(decode(request), file, shared);
  } catch (file_error const& failure) {
    auto const cause = std::string_view{failure.what()}.substr(file.name().size() + 2);
    cause.copy(result.cause.data(), result.cause.size() - 1);
  } catch (...) {
    _exit(1);
  }
  exit_with(result, shared);
}

verdict await_child(open_request const& request, isolated_decoder const& decode, int shared) {
  pid_t const child = shared >= 0 && ftruncate(shared, 0) == 0 ? fork() : -1;
  if (child < 0) request.file->fail("cannot start its decoder: " + system_cause());
  if (child == 0) run_as_child(request, decode, shared);
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  verdict result;
  return pread(shared, &result, sizeof result, 0) == sizeof result ? result : verdict{};
}

}  // namespace

frame decode_isolated(open_request const& request, isolated_decoder const& decode) {
  auto const& file = *request.file;
  file_descriptor const shared{memfd_create("pxcmp-pixels", MFD_CLOEXEC)};
  // `before_frame` may wait for other threads, and a child has none. So a child that needs much
  // memory only says so, and is started again once the parent has been given that.
  std::int64_t granted_bytes = 4 << 20;
  auto for_child = request;
  if (request.options.before_frame) {
    for_child.options.before_frame = [&](std::int64_t bytes) {
      if (bytes > granted_bytes) exit_with({.wanted_bytes = bytes}, shared.get());
    };
  }
  auto result = await_child(for_child, decode, shared.get());
  while (result.wanted_bytes != 0) {
    granted_bytes = result.wanted_bytes;
    request.options.before_frame(granted_bytes);
    result = await_child(for_child, decode, shared.get());
  }
  if (result.cause[0] != '\0') file.fail(result.cause.data());
  if (result.size.width == 0) file.fail("damaged or too large: its decoder gave up");
  std::size_t const size = pixels_offset + result.size.pixels() * result.format.pixel_bytes();
  void* const mapped =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, shared.get(), 0);
  if (mapped == MAP_FAILED) file.fail(system_cause());
  std::shared_ptr<void> owner{mapped, [size](void* address) { munmap(address, size); }};
  auto image =
      frame_of({static_cast<char const*>(mapped) + pixels_offset, result.size, result.format});
  image.header.layout = result.layout();
  image.header.colour_tags = result.colour_tags.data();
  image.pixels.owner = std::move(owner);
  return image;
}

}  // namespace pxcmp::io
