#include "batch/image_files.hpp"

#include <algorithm>

#include "io/open_source.hpp"

namespace pxcmp::batch {
namespace {

bool is_known(std::shared_ptr<io::input_file> const& file, read_options const& reading) {
  try {
    return io::open_source({file, reading}) != nullptr;
  } catch (io::unknown_format const&) {
    return false;
  } catch (file_error const&) {
    return true;
  }
}

/// FFmpeg takes about one in a thousand of these for a damaged film or tune.
bool is_text_or_gzip(std::string_view start) {
  auto const is_binary = [](unsigned char code) { return code < ' ' && std::isspace(code) == 0; };
  return start.starts_with("\x1f\x8b") ||
         (!start.starts_with("YUV4MPEG2 ") && std::none_of(start.begin(), start.end(), is_binary));
}

/// Given a whole file, FFmpeg searches a megabyte of it before it says no.
bool starts_as_video(io::input_file& file, read_options const& reading) {
  constexpr std::size_t sample_bytes = 16 << 10;
  std::vector<std::byte> start(sample_bytes);
  start.resize(file.read(0, start));
  return !is_text_or_gzip({reinterpret_cast<char const*>(start.data()), start.size()}) &&
         is_known(std::make_shared<io::input_file>(file.name(), std::move(start)), reading);
}

}  // namespace

bool is_named_as_image(std::string_view name) {
  return io::has_image_extension(name) || io::has_video_extension(name);
}

bool may_be_image(std::string const& file, read_options const& reading) {
  if (!reading.raw.empty() && io::may_be_dump(file)) return true;
  try {
    auto const input = std::make_shared<io::input_file>(file);
    return io::is_still_image(*input) ||
           (starts_as_video(*input, reading) && is_known(input, reading));
  } catch (std::exception const&) {
    return true;
  }
}

}  // namespace pxcmp::batch
