// The libFuzzer target for every reader. scripts/fuzz builds and runs it.

#include <cstdlib>
#include <cstring>

#include <fmt/core.h>

#include "checksums.hpp"
#include "core/module.hpp"
#include "io/open_source.hpp"
#include "io/png/png_reader.hpp"
#include "io/upright.hpp"

namespace pxcmp::fuzz {
namespace {

/// Enough for a frame of DV.
constexpr std::int64_t most_pixels = 1 << 19;

void require(bool holds, std::string_view promise) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n", promise);
  std::abort();
}

/// Readers that would get a process of their own run here, where the fuzzer sees their branches.
std::unique_ptr<io::source> open_here(io::open_request const& request) {
  auto const* const format = io::find_format(*request.file);
  if (format == nullptr || !format->reader.is_isolated) return io::open_source(request);
  return io::upright(load_module<io::reader_factory>(format->reader.module)(request), request);
}

/// The comparison relies on the range of each channel.
void check_samples(frame const& image) {
  auto const& [size, layout] = std::tie(image.header.size, image.header.layout);
  for (auto const& channel : layout.channels) {
    auto const bytes = size_of(channel.type);
    if (channel.max == unsigned_max(channel.type)) continue;
    auto const plane = layout.planes.at(channel.plane);
    auto const rows = image.pixels.planes.at(channel.plane);
    for (std::int64_t y = 0; y < plane.rows(0, size.height); ++y) {
      for (std::int64_t x = 0; x < plane.row_bytes(size.width); x += plane.pixel_bytes) {
        std::uint32_t sample = 0;
        std::memcpy(&sample, rows.data + y * rows.stride + x + channel.offset, bytes);
        require(sample >> channel.padding_bits <= channel.max, "no sample exceeds its range");
      }
    }
  }
}

/// Reads the file to its end, or until it has cost as much as a few large frames.
void read_frames(io::open_request const& request, bool is_one_still) {
  auto const source = open_here(request);
  std::int64_t frames = 0;
  for (std::int64_t pixels = 0; pixels < 2 * most_pixels && frames < 100; ++frames) {
    auto const image = io::read_frame(*source);
    if (!image) break;
    require(!is_one_still || (frames == 0 && !image->header.time), "the PNG shortcut is right");
    check_samples(*image);
    // Copying touches every byte that the reader claims to have handed out.
    auto const size = image->header.size;
    copy_rows(image->pixels, blank_frame(image->header), image->header.layout, size.width);
    pixels += size.pixels();
  }
  require(frames > 0, "a file has a frame");
}

/// Returns whether any reader knew the content. An exception but `file_error` is a finding.
bool exercise(std::string const& name, bytes const& content) {
  io::open_request const request{.file = std::make_shared<io::input_file>(name, content),
                                 .options = {.max_pixels = most_pixels},
                                 .may_stop_early = content.size() % 2 == 0};
  bool const is_one_still =
      request.file->holds(0, "\x89PNG") && io::identical_png(request, *request.file);
  try {
    read_frames(request, is_one_still);
  } catch (io::unknown_format const&) {
    return false;
  } catch (file_error const& refusal) {
    require(std::string_view{refusal.what()}.starts_with(name), "a refusal names its file");
  }
  return true;
}

}  // namespace
}  // namespace pxcmp::fuzz

/// libFuzzer counts branches only in the modules that are loaded before it starts.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
  using namespace pxcmp;
  for (auto const& format : io::image_formats()) {
    if (format.reader.module != nullptr) std::ignore = load_module_entry(format.reader.module);
  }
  for (auto const* const name : {"hevc_decoder", "video_reader"}) {
    std::ignore = load_module_entry(name);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace pxcmp::fuzz;
  auto const given = std::as_bytes(std::span{data, size});
  bytes const content(given.begin(), given.end());
  // TGA and old DICOM have no signature, and go by their names.
  if (!exercise("a.dcm", content)) exercise("a.tga", content);

  std::string_view const text{reinterpret_cast<char const*>(data), size};
  if (text.starts_with("\x89PNG")) {
    for (bool const streams_too : {false, true}) exercise("a", repaired_png(given, streams_too));
  }
  if (text.starts_with("OggS")) exercise("a", repaired_ogg(content));
  return 0;
}
