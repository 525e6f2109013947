#include "io/exr/exr_file.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <new>
#include <string>
#include <utility>

#include <fmt/core.h>

namespace pxcmp::io::exr {
namespace {

/// What went wrong in the library call that this thread is making.
struct trouble {
  std::string complaint;
  std::exception_ptr exception;
  bool ran_past_end = false;
};
thread_local trouble current_trouble;

std::int64_t read_bytes(exr_const_context_t /*context*/, void* file, void* out, std::uint64_t size,
                        std::uint64_t offset, exr_stream_error_func_ptr_t /*report*/) {
  try {
    auto const count =
        static_cast<input_file*>(file)->read(offset, {static_cast<std::byte*>(out), size});
    if (count == 0 && size > 0) current_trouble.ran_past_end = true;
    return static_cast<std::int64_t>(count);
  } catch (...) {
    current_trouble.exception = std::current_exception();
    return -1;
  }
}

sample_type type_of(exr_pixel_type_t type) {
  if (type == EXR_PIXEL_UINT) return sample_type::u32;
  return type == EXR_PIXEL_HALF ? sample_type::f16 : sample_type::f32;
}

/// Decides the model, and moves its channels and then alpha ahead of the alphabetical rest.
void order_channels(pixel_layout& layout) {
  auto const find = [&](char const* name) {
    return std::find_if(layout.channels.begin(), layout.channels.end(),
                        [name](auto const& channel) { return channel.name == name; });
  };
  auto const has = [&](char const* name) { return find(name) != layout.channels.end(); };
  bool const is_rgb = has("R") && has("G") && has("B");
  bool const is_grey = has("Y") && !has("R") && !has("G") && !has("B") && !has("RY") && !has("BY");
  layout.model = is_rgb ? colour_model::rgb : is_grey ? colour_model::grey : colour_model::other;
  auto next = layout.channels.begin();
  for (auto const* const name : {"R", "G", "B", is_rgb ? "" : "Y", "RY", "BY", alpha_name}) {
    if (auto const found = find(name); found != layout.channels.end()) {
      std::rotate(next++, found, found + 1);
    }
  }
}

}  // namespace

exr_file::exr_file(input_file& file) : file_{file}, size_{file.size()} {
  exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
  settings.user_data = &file;
  settings.read_fn = read_bytes;
  settings.size_fn = [](exr_const_context_t, void* opened) {
    return static_cast<std::int64_t>(static_cast<input_file*>(opened)->size());
  };
  settings.error_handler_fn = [](exr_const_context_t, exr_result_t, char const* message) {
    if (current_trouble.complaint.empty()) current_trouble.complaint = message;
  };
  settings.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
  check(exr_start_read(&context_, "EXR", &settings));
}

void exr_file::check(exr_result_t result) const {
  auto found = std::exchange(current_trouble, {});
  if (result == EXR_ERR_SUCCESS) return;
  if (found.exception) std::rethrow_exception(found.exception);
  if (result == EXR_ERR_OUT_OF_MEMORY) throw std::bad_alloc{};
  if (found.ran_past_end) file_.fail_cut_short();
  if (found.complaint.empty()) found.complaint = exr_get_default_error_message(result);
  // The message may quote names from the file.
  std::replace_if(
      found.complaint.begin(), found.complaint.end(), [](char c) { return c < ' ' || c > '~'; },
      '?');
  // A compression or a version that it does not know is invalid to it.
  bool const may_be_new = result == EXR_ERR_INVALID_ATTR || result == EXR_ERR_FILE_BAD_HEADER;
  file_.fail(
      (may_be_new ? "damaged, or newer than the installed OpenEXR: " : "damaged or cut short: ") +
      found.complaint);
}

exr_storage_t exr_file::storage_of(int part) const {
  exr_storage_t storage{};
  check(exr_get_storage(context_, part, &storage));
  return storage;
}

bool exr_file::is_tiled(int part) const {
  auto const storage = storage_of(part);
  return storage == EXR_STORAGE_TILED || storage == EXR_STORAGE_DEEP_TILED;
}

std::vector<level> exr_file::levels() const {
  int parts = 0;
  check(exr_get_count(context_, &parts));
  std::vector<level> all;
  for (int part = 0; part < parts; ++part) {
    std::int32_t across = 1;
    std::int32_t down = 1;
    auto mode = EXR_TILE_ONE_LEVEL;
    if (is_tiled(part)) {
      check(exr_get_tile_levels(context_, part, &across, &down));
      check(exr_get_tile_descriptor(context_, part, nullptr, nullptr, &mode, nullptr));
    }
    for (int y = 0; y < down; ++y) {
      for (int x = 0; x < across; ++x) {
        if (x == y || mode == EXR_TILE_RIPMAP_LEVELS) all.push_back({part, x, y});
      }
    }
  }
  if (all.empty()) file_.fail("the EXR file holds no image");
  return all;
}

picture exr_file::describe(level place, open_request const& request) const {
  picture image{.place = place, .is_tiled = is_tiled(place.part)};
  auto const storage = storage_of(place.part);
  image.is_deep = storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED;
  auto& header = image.header;
  exr_attr_box2i_t window{};
  check(exr_get_data_window(context_, place.part, &window));
  header.origin = {window.min.x, window.min.y};
  header.size = {window.max.x - header.origin.x + 1, window.max.y - header.origin.y + 1};
  request.check_size(header.size);
  if (image.is_tiled) {
    std::int32_t width = 0;
    std::int32_t height = 0;
    check(exr_get_level_sizes(context_, place.part, place.x, place.y, &width, &height));
    header.size = {width, height};
    std::uint32_t tile_width = 0;
    std::uint32_t tile_height = 0;
    check(
        exr_get_tile_descriptor(context_, place.part, &tile_width, &tile_height, nullptr, nullptr));
    image.chunk_size = {tile_width, tile_height};
  } else {
    std::int32_t lines = 0;
    check(exr_get_scanlines_per_chunk(context_, place.part, &lines));
    image.chunk_size = {header.size.width, lines};
  }
  if (image.chunk_size.width < 1 || image.chunk_size.height < 1) {
    file_.fail("its chunks have no size");
  }
  check(exr_get_compression(context_, place.part, &image.compression));
  describe_channels(image);
  header.tags = tags_of(place.part);
  exr_attr_box2i_t shown{};
  check(exr_get_display_window(context_, place.part, &shown));
  if (std::memcmp(&shown, &window, sizeof window) != 0) {
    header.tags.remarks = fmt::format("a display window from {},{} to {},{}", shown.min.x,
                                      shown.min.y, shown.max.x, shown.max.y);
  }
  return image;
}

void exr_file::describe_channels(picture& image) const {
  exr_attr_chlist_t const* list = nullptr;
  check(exr_get_channels(context_, image.place.part, &list));
  if (list->num_channels < 1) file_.fail("a part has no channels");
  auto& layout = image.header.layout;
  for (int i = 0; i < list->num_channels; ++i) {
    auto const& stored = list->entries[i];
    auto const type = type_of(stored.pixel_type);
    layout.planes.push_back({size_of(type), 0, 0, stored.x_sampling, stored.y_sampling});
    layout.channels.push_back({stored.name.str, type, i, 0, unsigned_max(type)});
    image.sampling.push_back({stored.x_sampling, stored.y_sampling});
    image.names.push_back(stored.name.str);
  }
  order_channels(layout);
}

frame_tags exr_file::tags_of(int part) const {
  frame_tags tags{.colour = {.could_be_stated = true}};
  exr_attr_chromaticities_t c{};
  if (exr_attr_get_chromaticities(context_, part, "chromaticities", &c) == EXR_ERR_SUCCESS) {
    tags.colour.end_points = {c.red_x,  c.red_y,  c.green_x, c.green_y,
                              c.blue_x, c.blue_y, c.white_x, c.white_y};
  }
  std::int32_t length = 0;
  char const* view = nullptr;
  if (exr_attr_get_string(context_, part, "view", &length, &view) == EXR_ERR_SUCCESS) {
    tags.rendering =
        fmt::format("view {:?}", std::string_view{view, static_cast<std::size_t>(length)});
  }
  current_trouble = {};
  float aspect = 1;
  check(exr_get_pixel_aspect_ratio(context_, part, &aspect));
  tags.pixel_aspect = aspect;
  return tags;
}

exr_chunk_info_t exr_file::locate(picture const& image, point corner) const {
  auto const& place = image.place;
  exr_chunk_info_t chunk{};
  if (image.is_tiled) {
    check(exr_read_tile_chunk_info(
        context_, place.part, static_cast<int>(corner.x / image.chunk_size.width),
        static_cast<int>(corner.y / image.chunk_size.height), place.x, place.y, &chunk));
  } else {
    check(exr_read_scanline_chunk_info(context_, place.part,
                                       static_cast<int>(image.header.origin.y + corner.y), &chunk));
  }
  if (chunk.data_offset > size_ || chunk.packed_size > size_ - chunk.data_offset) {
    file_.fail_cut_short();
  }
  return chunk;
}

}  // namespace pxcmp::io::exr
