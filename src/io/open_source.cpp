#include "io/open_source.hpp"

#include <array>
#include <string_view>

#include "core/module.hpp"
#include "io/jpeg/jpeg_reader.hpp"
#include "io/png/png_reader.hpp"
#include "io/upright.hpp"

namespace pxcmp::io {
namespace {

reader_factory* choose_reader(open_request const& request) {
  std::array<char, 16> bytes{};
  std::string_view const start{bytes.data(),
                               request.file->read(0, std::as_writable_bytes(std::span{bytes}))};
  if (start.empty()) request.file->fail("file is empty");
  if (request.options.reader == reader_choice::automatic) {
    if (start.starts_with("\x89PNG")) return open_png;
    if (start.starts_with("\xff\xd8\xff")) return open_jpeg;
  }
  return load_module<reader_factory>("opencv_reader");
}

}  // namespace

std::unique_ptr<source> open_source(open_request const& request) {
  return upright(choose_reader(request)(request));
}

std::vector<std::string> describe_formats() { return {"still images: OpenCV"}; }

}  // namespace pxcmp::io
