// The module that reads Photoshop's PSD and PSB: the flattened copy, then each layer and mask.

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/module.hpp"
#include "io/parts/planned_source.hpp"
#include "io/parts/unpack.hpp"
#include "io/psd/channel_reader.hpp"

namespace pxcmp::io::psd {
namespace {

using namespace std::string_view_literals;

struct colour_channels {
  colour_model model;
  std::vector<std::string> names;
};

colour_channels colours_of(colour_mode mode) {
  switch (mode) {
    case colour_mode::rgb:
      return {colour_model::rgb, {"R", "G", "B"}};
    case colour_mode::cmyk:
      return {colour_model::other, {"C", "M", "Y", "K"}};
    case colour_mode::lab:
      return {colour_model::other, {"L*", "a*", "b*"}};
    case colour_mode::multichannel:
      return {colour_model::other, {}};
    default:
      return {colour_model::grey, {"Y"}};
  }
}

/// The channels of one frame, each of which fills a plane.
struct plane_set {
  std::vector<int> ids;
  std::vector<channel_reader> readers;
  bool is_mask = false;
};

class psd_file {
 public:
  explicit psd_file(open_request const& request)
      : request_{request},
        document_{read_document(request)},
        colours_{colours_of(document_.mode)} {}

  std::optional<planned_frame> next() {
    auto const number = next_frame_++;
    if (number == 0)
      return plan({document_.size, {}, {}}, open_flattened(), document_.tags.rendering);
    if (number > document_.pictures.size() || repeats_flattened()) return std::nullopt;
    auto const& picture = document_.pictures[number - 1];
    return plan({picture.size, {}, picture.origin}, open_layer(picture), picture.rendering);
  }

 private:
  plane_set open_flattened() {
    int const count = document_.channels;
    int const colours = static_cast<int>(colours_.names.size());
    request_.announce_memory(document_.size, count * sample_bytes());
    plane_set planes{
        {}, channel_reader::open(request_, document_, document_.flattened, document_.size, count)};
    for (int i = 0; i < count; ++i) {
      bool const is_alpha = i == colours && i > 0 && document_.has_alpha;
      planes.ids.push_back(is_alpha ? layer_channel::alpha : i);
    }
    request_.check_no_second_file(planes.readers.back().end(), "8BPS\0"sv);
    return planes;
  }

  plane_set open_layer(layer_picture const& picture) {
    request_.check_size(picture.size);
    request_.announce_memory(picture.size, std::ssize(picture.channels) * sample_bytes());
    plane_set planes{.is_mask = picture.is_mask};
    for (auto const& [id, bytes] : picture.channels) {
      planes.ids.push_back(id);
      planes.readers.push_back(
          std::move(channel_reader::open(request_, document_, bytes, picture.size, 1)[0]));
    }
    return planes;
  }

  /// A flat image is often stored as one layer too. It should still equal its PNG.
  bool repeats_flattened() {
    if (!document_.is_one_plain_layer) return false;
    auto const& picture = document_.pictures[0];
    if (picture.size != document_.size || picture.origin != point{}) return false;
    auto flat = open_flattened();
    auto layer = open_layer(picture);
    std::size_t const row_bytes = (picture.size.width * document_.bits + 7) / 8;
    std::vector<std::uint8_t> opaque(row_bytes, 0xff);
    for (std::size_t i = 0; document_.bits == 32 && i < row_bytes; i += 4) {
      store(&opaque[i], __builtin_bswap32(std::bit_cast<std::uint32_t>(1.0F)));
    }
    for (std::size_t i = 0; i < layer.ids.size(); ++i) {
      auto const twin =
          std::find(flat.ids.begin(), flat.ids.end(), layer.ids[i]) - flat.ids.begin();
      bool const has_twin = twin < std::ssize(flat.ids);
      if (!has_twin && layer.ids[i] != layer_channel::alpha) return false;
      for (std::int64_t y = 0; y < picture.size.height; ++y) {
        auto const* const expected = has_twin ? flat.readers[twin].next_row() : opaque.data();
        if (std::memcmp(layer.readers[i].next_row(), expected, row_bytes) != 0) return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::int64_t sample_bytes() const { return (document_.bits + 7) / 8; }
  [[nodiscard]] bool is_colour(int id) const { return id >= 0 && id < std::ssize(colours_.names); }
  [[nodiscard]] bool is_index(int id) const { return id == 0 && !document_.palette.empty(); }
  /// As in TIFF, Lab's two axes are signed.
  [[nodiscard]] bool is_signed(int id) const {
    return document_.mode == colour_mode::lab && (id == 1 || id == 2) && document_.bits < 32;
  }

  [[nodiscard]] pixel_layout layout_for(plane_set const& planes) const {
    auto const& ids = planes.ids;
    bool const has_all_colours = std::count_if(ids.begin(), ids.end(), [&](int id) {
                                   return is_colour(id);
                                 }) == std::ssize(colours_.names);
    pixel_layout layout{planes.is_mask    ? colour_model::grey
                        : has_all_colours ? colours_.model
                                          : colour_model::other};
    int const bits = document_.bits;
    for (int const id : ids) {
      auto const plane = static_cast<int>(layout.planes.size());
      if (is_index(id)) {
        // A transparent entry gives alpha, unless a channel does.
        layout = layout_of(rgba8);
        if (std::count(ids.begin(), ids.end(), layer_channel::alpha) > 0)
          layout.channels.pop_back();
        continue;
      }
      auto const type = bits == 32      ? sample_type::f32
                        : is_signed(id) ? signed_type(bits)
                                        : unsigned_type(bits);
      auto name = planes.is_mask               ? "Y"
                  : id == layer_channel::alpha ? alpha_name
                  : is_colour(id)              ? colours_.names[id]
                                  : unnamed_channel(static_cast<int>(layout.channels.size()));
      layout.channels.push_back(
          {std::move(name), type, plane, 0, bits == 1 ? 1 : unsigned_max(type)});
      layout.planes.push_back({size_of(type)});
    }
    return layout;
  }

  planned_frame plan(frame_header header, plane_set planes, std::string const& rendering) {
    planes_ = std::move(planes);
    header.layout = layout_for(planes_);
    if (!planes_.is_mask) header.tags = document_.tags;
    header.tags.rendering = rendering;
    return {header, [this, width = header.size.width](strip const& rows) {
              for (std::size_t i = 0; i < planes_.ids.size(); ++i) {
                for (auto y = rows.top; y < rows.bottom(); ++y) {
                  convert(planes_.ids[i], planes_.readers[i].next_row(), width,
                          row_to_fill(rows, y, i));
                }
              }
            }};
  }

  void convert(int id, std::uint8_t const* in, std::int64_t width, std::uint8_t* out) const {
    if (is_index(id)) return palette_.expand(in, 1, width, out, *request_.file);
    int const bits = document_.bits;
    auto const bytes = width * sample_bytes();
    if (bits == 1) unpack_bits(in, 1, width, out);
    if (bits == 8) std::copy_n(in, width, out);
    if (bits > 8) swap_bytes(in, bits / 8, width, out);
    // A bitmap's 1 is black, and no ink is stored as the largest value.
    bool const is_ink = document_.mode == colour_mode::cmyk && bits < 32;
    if (is_colour(id) && (bits == 1 || is_ink)) {
      std::uint8_t const flip = bits == 1 ? 1 : 0xff;
      for (std::int64_t i = 0; i < bytes; ++i) out[i] ^= flip;
    }
    if (is_signed(id)) {
      for (auto top = sample_bytes() - 1; top < bytes; top += sample_bytes()) out[top] ^= 0x80;
    }
  }

  open_request const& request_;
  document document_;
  colour_channels colours_;
  palette palette_{document_.palette, 4};
  std::size_t next_frame_ = 0;
  plane_set planes_;
};

std::unique_ptr<source> open_psd(open_request const& request) {
  return std::make_unique<planned_source<psd_file>>(request, "PSD (built in)");
}

}  // namespace
}  // namespace pxcmp::io::psd

PXCMP_MODULE_ENTRY(pxcmp::io::psd::open_psd)
