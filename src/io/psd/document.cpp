#include "io/psd/document.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <string_view>

#include <fmt/core.h>

#include "io/parts/byte_reader.hpp"
#include "io/parts/checksum.hpp"

namespace pxcmp::io::psd {
namespace {

/// Keys of blocks, which are separated by spaces.
bool is_among(std::string_view key, std::string_view keys) {
  auto const at = keys.find(key);
  return at != keys.npos && at % 5 == 0;
}

/// The blocks whose length has 8 bytes in PSB.
constexpr std::string_view long_blocks =
    "LMsk Lr16 Lr32 Layr Mt16 Mt32 Mtrn Alph FMsk lnk2 lnk3 lnkE FEid FXid PxSD pths extd extn "
    "cinf artd FELS";

/// The blocks that change the picture and have no pixels in a layer: adjustments, fills, effects,
/// vector masks and patterns.
constexpr std::string_view drawing_blocks =
    "brit levl curv expA vibA hue  hue2 blnc blwh phfl mixr clrL nvrt post thrs grdm selc CgEd "
    "SoCo GdFl PtFl vscg vstk lrFX lfx2 lmfx lfxs vmsk vsms iOpa brst Patt Pat2 Pat3";

constexpr std::string_view plain_rendering = "blend mode norm, opacity 255";

struct block {
  std::string key;
  byte_range bytes;
};

class parser {
 public:
  explicit parser(open_request const& request) : request_{request}, in_{*request.file} {}

  document parse() {
    read_header();
    read_colour_table(section(4, file_end_));
    read_resources(section(4, file_end_));
    auto const layers = section(wide_bytes(), file_end_);
    read_layer_section(layers);
    found_.flattened = {layers.end, file_end_};
    found_.tags.rendering = unseen_.empty() ? "no adjustments" : "adjustments " + unseen_.text();
    found_.is_one_plain_layer = found_.is_one_plain_layer && found_.pictures.size() == 1;
    return std::move(found_);
  }

 private:
  [[nodiscard]] int wide_bytes() const { return found_.is_large ? 8 : 4; }
  [[noreturn]] void fail(std::string_view cause) const { in_.file().fail(cause); }

  /// The next `length` bytes, which must lie before `end`.
  [[nodiscard]] byte_range range(std::uint64_t length, std::uint64_t end) const {
    auto const start = in_.position();
    if (start <= end && length <= end - start) return {start, start + length};
    if (end == file_end_) in_.file().fail_cut_short();
    fail("damaged: a part reaches past its section");
  }

  /// Reads a length, and leaves `in_` at the start of what it measures.
  byte_range section(int length_bytes, std::uint64_t end) {
    return range(in_.big_long(length_bytes), end);
  }

  void read_header() {
    constexpr int most_channels = 56;
    in_.seek(4);
    auto const version = in_.big(2);
    in_.skip(6);
    found_.is_large = version == 2;
    found_.channels = static_cast<int>(in_.big(2));
    found_.size.height = in_.big(4);
    found_.size.width = in_.big(4);
    int const bits = found_.bits = static_cast<int>(in_.big(2));
    auto const mode = in_.big(2);
    found_.mode = static_cast<colour_mode>(mode);
    found_.tags.colour.could_be_stated = true;
    request_.check_size(found_.size);
    if (found_.channels < 1 || found_.channels > most_channels) fail("the header is damaged");
    bool const fits_mode = found_.mode == colour_mode::bitmap ? bits == 1
                           : found_.mode == colour_mode::indexed
                               ? bits == 8
                               : bits == 8 || bits == 16 || bits == 32;
    if (version < 1 || version > 2 || mode == 5 || mode == 6 || mode > 9 || !fits_mode) {
      fail(
          fmt::format("unsupported PSD: version {}, colour mode {}, {} bits", version, mode, bits));
    }
  }

  void read_colour_table(byte_range table) {
    if (found_.mode == colour_mode::indexed) {
      if (table.end - table.start < 3 * 256) fail("damaged: the palette is incomplete");
      auto const* const planes = in_.take(3 * 256);
      for (int i = 0; i < 256; ++i) {
        found_.palette.insert(found_.palette.end(),
                              {planes[i], planes[256 + i], planes[512 + i], 255});
      }
    }
    if (found_.mode == colour_mode::duotone) add(unseen_, table);  // The inks.
    in_.seek(table.end);
  }

  void read_resources(byte_range all) {
    constexpr std::uint32_t profile = 1039;
    constexpr std::uint32_t transparent_index = 1047;
    constexpr std::uint32_t pixel_aspect = 1064;
    constexpr std::uint64_t least_bytes = 12;
    while (in_.position() + least_bytes <= all.end) {
      in_.skip(4);
      auto const id = in_.big(2);
      in_.skip(in_.byte() | 1);  // The name, padded to an even length with its count.
      auto const [start, end] = section(4, all.end);
      auto const length = end - start;
      if (id == profile) {
        found_.tags.colour.set_profile(std::as_bytes(std::span{in_.take(length), length}));
      } else if (id == transparent_index && length >= 2) {
        if (auto const at = 4 * in_.big(2) + 3; at < found_.palette.size()) found_.palette[at] = 0;
      } else if (id == pixel_aspect && length >= 12) {
        in_.skip(4);
        auto const aspect = std::bit_cast<double>(in_.big_long(8));
        if (aspect > 0) found_.tags.pixel_aspect = aspect;
      }
      in_.seek(end + length % 2);
    }
    in_.seek(all.end);
  }

  /// The tagged blocks up to `end`. Writers pad them in various ways.
  std::vector<block> read_blocks(std::uint64_t end) {
    constexpr std::uint64_t least_bytes = 12;
    std::vector<block> blocks;
    while (in_.position() + least_bytes <= end) {
      if (!in_.next_is("8BIM") && !in_.next_is("8B64")) {
        in_.skip(1);
        continue;
      }
      in_.skip(4);
      std::string key{in_.text(4)};
      auto const bytes = section(is_among(key, long_blocks) ? wide_bytes() : 4, end);
      blocks.push_back({std::move(key), bytes});
      in_.seek(bytes.end);
    }
    return blocks;
  }

  void add(checksum& sum, byte_range bytes) { sum.add(in_.file(), bytes.start, bytes.end); }

  void add_drawing(checksum& sum, block const& each) {
    if (!is_among(each.key, drawing_blocks) || each.bytes.start == each.bytes.end) return;
    sum.add(each.key);
    add(sum, each.bytes);
  }

  void read_layer_section(byte_range all) {
    if (all.start == all.end) return;
    auto const layers = section(wide_bytes(), all.end);
    read_layers(layers);
    in_.seek(layers.end);
    // The colour in which masks are shown comes next, though some writers leave it out.
    if (layers.end + 4 <= all.end && !in_.next_is("8BIM")) in_.skip(in_.big(4));
    auto const blocks = read_blocks(all.end);
    for (auto const& each : blocks) {
      add_drawing(unseen_, each);
      // Layers of 16 and 32 bits come in a block.
      if (is_among(each.key, "Layr Lr16 Lr32")) read_layers(each.bytes);
    }
    for (auto const& each : blocks) {
      if (is_among(each.key, "Mtrn Mt16 Mt32")) found_.has_alpha = true;
    }
  }

  struct layer_record {
    /// The layer, its mask, and the painted mask of a layer that has a vector mask too.
    std::array<layer_picture, 3> pictures;
    /// In stored order. The bytes start at 0, and so hold only their length.
    std::vector<layer_channel> channels;
  };

  void read_bounds(layer_picture& picture) {
    std::array<std::int64_t, 4> edges{};
    for (auto& edge : edges) edge = static_cast<std::int32_t>(in_.big(4));
    auto const [top, left, bottom, right] = edges;
    picture.origin = {left, top};
    picture.size = {right - left, bottom - top};
  }

  void read_masks(layer_record& layer, byte_range bytes, checksum& settings) {
    constexpr std::uint64_t mask_bytes = 18;
    bool const has_second = std::any_of(layer.channels.begin(), layer.channels.end(),
                                        [](auto const& channel) { return channel.id == -3; });
    auto const describe = [](layer_picture& mask, int outside, int flags) {
      mask.rendering = fmt::format("mask, {} outside{}{}", outside, (flags & 2) != 0 ? ", off" : "",
                                   (flags & 4) != 0 ? ", inverted" : "");
    };
    if (bytes.end - bytes.start >= mask_bytes) {
      read_bounds(layer.pictures[1]);
      int const outside = in_.byte();
      int const flags = in_.byte();
      describe(layer.pictures[1], outside, flags);
      if (has_second && bytes.end - bytes.start >= 2 * mask_bytes) {
        int const second_flags = in_.byte();
        describe(layer.pictures[2], in_.byte(), second_flags);
        read_bounds(layer.pictures[2]);
      }
      constexpr int has_density_or_feather = 0x10;
      if ((flags & has_density_or_feather) != 0) add(settings, {in_.position(), bytes.end});
    }
    in_.seek(bytes.end);
  }

  /// The ranges of tones in which a layer shows; usually all of them.
  void read_blend_ranges(byte_range bytes, checksum& settings) {
    bool is_all = true;
    while (in_.position() + 4 <= bytes.end) is_all = in_.big(4) == 0xffff && is_all;
    if (!is_all) add(settings, bytes);
    in_.seek(bytes.end);
  }

  layer_record read_record(std::uint64_t end) {
    layer_record layer;
    read_bounds(layer.pictures[0]);
    for (auto count = in_.big(2); count > 0; --count) {
      int const id = static_cast<std::int16_t>(in_.big(2));
      layer.channels.push_back({id, {0, in_.big_long(wide_bytes())}});
    }
    in_.skip(4);
    std::string blend{in_.text(4)};
    std::replace_if(
        blend.begin(), blend.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    auto& rendering = layer.pictures[0].rendering;
    rendering =
        fmt::format("blend mode {}, opacity {}", blend.substr(0, blend.find(' ')), int{in_.byte()});
    if (in_.byte() != 0) rendering += ", clipped";
    if ((in_.byte() & 2) != 0) rendering += ", hidden";
    in_.skip(1);
    auto const extra = section(4, end);
    checksum settings;
    if (extra.start != extra.end) {
      read_masks(layer, section(4, extra.end), settings);
      read_blend_ranges(section(4, extra.end), settings);
      in_.skip(in_.byte());  // The name.
      for (auto const& each : read_blocks(extra.end)) add_drawing(settings, each);
    }
    if (!settings.empty()) rendering += ", effects " + settings.text();
    in_.seek(extra.end);
    return layer;
  }

  void keep(layer_picture picture) {
    if (picture.channels.empty() || picture.size.width <= 0 || picture.size.height <= 0) {
      // Groups and adjustments have no pixels, but bear on the layers below them.
      if (!picture.rendering.empty()) {
        unseen_.add(fmt::format("{}: {}", found_.pictures.size(), picture.rendering));
      }
      return;
    }
    std::sort(picture.channels.begin(), picture.channels.end(), [](auto const& a, auto const& b) {
      return static_cast<unsigned>(a.id) < static_cast<unsigned>(b.id);
    });
    auto const same_id = [](auto const& a, auto const& b) { return a.id == b.id; };
    if (std::adjacent_find(picture.channels.begin(), picture.channels.end(), same_id) !=
        picture.channels.end()) {
      fail("damaged: a layer has a channel twice");
    }
    found_.pictures.push_back(std::move(picture));
  }

  void read_layers(byte_range all) {
    if (all.end - all.start < 2) return;
    in_.seek(all.start);
    int const count = static_cast<std::int16_t>(in_.big(2));
    if (count != 0) found_.has_alpha = count < 0;
    std::vector<layer_record> layers;
    while (std::ssize(layers) < std::abs(count)) layers.push_back(read_record(all.end));
    found_.is_one_plain_layer =
        layers.size() == 1 && layers[0].pictures[0].rendering == plain_rendering;
    for (auto& layer : layers) {
      for (auto const& [id, length] : layer.channels) {
        if (id < -3) fail(fmt::format("unsupported PSD: a layer has a channel of kind {}", id));
        auto& picture = layer.pictures[id >= layer_channel::alpha ? 0 : -id - 1];
        picture.is_mask = id < layer_channel::alpha;
        picture.channels.push_back({id, range(length.end, all.end)});
        in_.skip(length.end);
      }
      for (auto& picture : layer.pictures) keep(std::move(picture));
    }
  }

  open_request const& request_;
  byte_reader in_;
  std::uint64_t file_end_ = in_.file().size();
  document found_;
  /// What changes the picture, and belongs to no frame.
  checksum unseen_;
};

}  // namespace

document read_document(open_request const& request) { return parser{request}.parse(); }

}  // namespace pxcmp::io::psd
