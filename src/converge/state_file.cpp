#include "converge/state_file.hpp"

#include <utility>

#include "core/file_extension.hpp"
#include "io/open_source.hpp"

namespace pxcmp {
namespace {

/// In the Netpbm family, the extension also says how much of an image a program keeps.
bool names_narrower_variant(io::input_file& file) {
  auto const is_named = [&](char const* list) { return io::has_extension(file.name(), list); };
  if (file.holds(0, "P2") || file.holds(0, "P5")) return is_named("pbm");
  if (file.holds(0, "P3") || file.holds(0, "P6")) return is_named("pbm pgm");
  if (file.holds(0, "P7")) return !is_named("pam");
  return (file.holds(0, "PF") || file.holds(0, "Pf")) && is_named("phm");
}

}  // namespace

state_file::state_file(std::shared_ptr<io::input_file> opened, read_options const& reading,
                       int threads)
    : file{std::move(opened)} {
  io::open_request const request{
      .file = file, .options = reading, .threads = threads, .skips_maps = true};
  format = io::format_to_read(request);
  auto const source = io::open_source(request);
  image = io::read_frame(*source).value();
  if (source->next_frame()) file->fail("holds several frames, and a state is one image");
}

std::string state_file::fitting_extension() const {
  auto const& name = file->name();
  if (format == nullptr) {
    if (file->holds(0, "YUV4MPEG2")) return "y4m";
    if (io::has_video_extension(name)) return extension_of(name);
    file->fail("a state in a video file needs that format's extension");
  }
  if (format->id == "dump") return extension_of(name).empty() ? "raw" : extension_of(name);
  if (io::format_named(name) == format && !names_narrower_variant(*file)) return extension_of(name);
  return std::string{file->holds(0, "P7") ? "pam" : format->usual_extension()};
}

}  // namespace pxcmp
