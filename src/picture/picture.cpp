#include "pxcmp/picture.hpp"

#include <fmt/core.h>

#include "io/open_frames.hpp"
#include "picture/display.hpp"
#include "write/png_writer.hpp"

namespace pxcmp {
namespace {

template <class Visit>
void for_each_strip(io::source& from, frame_header const& header, Visit visit) {
  byte_buffer storage;
  for (std::int64_t y = 0; y < header.size.height;) {
    auto const rows = from.read_strip(storage);
    visit(rows);
    y = rows.bottom();
  }
}

}  // namespace

void save_for_display(std::string const& input, std::int64_t index, std::string const& path,
                      read_options const& reading) {
  write::whole_file file{path};
  auto const source = io::frame_input{input, {.options = reading}}.open();
  auto header = source->next_frame();
  for (std::int64_t skipped = 0; header && skipped < index; ++skipped) {
    for_each_strip(*source, *header, [](strip const& /*rows*/) {});
    header = source->next_frame();
  }
  if (!header || index < 0) throw file_error{input, fmt::format("has no frame {}", index)};

  picture::display colours{*header};
  write::png_writer png{file, header->size, {sample_type::u8, 4}};
  auto const width = header->size.width;
  std::vector<std::uint8_t> pixels(4 * width);
  for_each_strip(*source, *header, [&](strip const& rows) {
    for (auto y = rows.top; y < rows.bottom(); ++y) {
      colours.rgba(rows, {0, y}, width, pixels.data());
      png.add_row(reinterpret_cast<std::byte const*>(pixels.data()));
    }
  });
  png.finish();
  file.commit();
}

}  // namespace pxcmp
