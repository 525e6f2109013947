#include "io/open_source.hpp"

#include <fmt/core.h>

#include "core/module.hpp"
#include "io/parts/isolated.hpp"
#include "io/selection.hpp"
#include "io/upright.hpp"

namespace pxcmp::io {
namespace {

std::string unsupported(file_format const& format) {
  return fmt::format("unsupported format: {}", format.name);
}

std::unique_ptr<source> open_video(open_request const& request) {
  return load_module<reader_factory>("video_reader")(request);
}

std::unique_ptr<source> open_image(file_format const& format, open_request const& request) {
  if (!format.is_supported()) request.file->fail(unsupported(format));
  if (request.options.reader == reader_choice::opencv && !format.reader.reads_arrays) {
    // An OpenCV program opens a GIF as a video.
    if (format.id == "gif") return open_video(request);
    return open_isolated(request, "opencv_reader", "OpenCV");
  }
  auto const& reader = format.reader;
  if (reader.is_isolated) {
    return open_isolated(request, reader.module,
                         fmt::format("{} ({})", format.name, reader.library));
  }
  return (reader.open != nullptr ? reader.open
                                 : load_module<reader_factory>(reader.module))(request);
}

/// Content with no image's signature is video if the video reader lists its container.
std::unique_ptr<source> open_other(open_request const& request) {
  auto& file = *request.file;
  auto const& name = file.name();
  if (std::byte first{}; file.read(0, {&first, 1}) == 0)
    throw unknown_format{name, "file is empty"};
  if (file.holds(0, "version ") && file.holds(8, "https://git-lfs.")) {
    throw unknown_format{name, "is a Git LFS pointer; fetch its content with 'git lfs pull'"};
  }
  // FFmpeg would now and then take such samples for a damaged film.
  if (has_extension(name, "yuv") && !file.holds(0, "YUV4MPEG2")) throw needs_raw_layout{name};
  try {
    return open_video(request);
  } catch (unknown_format const&) {
    auto const* const named = format_named(name);
    if (named != nullptr && !named->is_supported()) throw unknown_format{name, unsupported(*named)};
    if (named == nullptr && has_image_extension(name)) {
      throw unknown_format{name, "unsupported format: a compressed image; unpack it first"};
    }
    if (may_be_dump(name)) throw needs_raw_layout{name};
    throw;
  }
}

}  // namespace

std::unique_ptr<source> open_source(open_request const& request) {
  auto const* const format = format_to_read(request);
  auto stored = format != nullptr ? open_image(*format, request) : open_other(request);
  return select(upright(std::move(stored), request), request.file->name(), request.options);
}

bool can_read_again(open_request const& request) {
  auto const* const format = request.file ? format_to_read(request) : nullptr;
  return format != nullptr &&
         (request.file->seekable() || (!format->reader.reads_arrays && request.options.skip == 0));
}

}  // namespace pxcmp::io
