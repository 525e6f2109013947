// The module that reads AVIF and HEIC. The primary image is the first frame, and every other that
// is no thumbnail, tile or alpha plane, such as a depth map, is a further one.

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/module.hpp"
#include "io/colour_tags.hpp"
#include "io/heif/codecs.hpp"
#include "io/heif/items.hpp"
#include "io/parts/byte_reader.hpp"
#include "io/parts/parallel_chunks.hpp"
#include "io/parts/strips.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io::heif {
namespace {

/// A frame like `model` with new, unfilled pixels and no subsampling.
frame blank_like(frame_header const& model, extent size) {
  frame canvas{model};
  canvas.header.size = size;
  for (auto& plane : canvas.header.layout.planes) plane = {plane.pixel_bytes};
  canvas.pixels = blank_frame(canvas.header);
  return canvas;
}

/// Gives each of `count` pixels from `first` on a sample of its own. No codec here has a sample for
/// more than two pixels of a row.
void spread_row(std::byte const* row, plane_layout plane, std::int64_t first, std::int64_t count,
                std::uint8_t* out) {
  int const bytes = plane.pixel_bytes;
  auto const* in = reinterpret_cast<std::uint8_t const*>(row) + (first >> plane.shift_x) * bytes;
  if (plane.shift_x == 0) {
    std::copy_n(in, count * bytes, out);
  } else if (first % 2 == 0) {
    double_samples(in, bytes, count, out);
  } else {
    double_samples(in + bytes, bytes, count - 1, std::copy_n(in, bytes, out));
  }
}

/// Copies what fits of `part` to `corner` of a `blank_like` canvas.
/// Each plane holds one channel.
void paste(frame const& part, point corner, frame const& canvas) {
  auto const left = std::max<std::int64_t>(corner.x, 0);
  auto const count = std::min(corner.x + part.header.size.width, canvas.header.size.width) - left;
  auto const bottom = std::min(corner.y + part.header.size.height, canvas.header.size.height);
  for (std::size_t i = 0; i < part.pixels.planes.size() && count > 0; ++i) {
    auto const plane = part.header.layout.planes[i];
    auto const [data, stride] = part.pixels.planes[i];
    for (auto y = std::max<std::int64_t>(corner.y, 0); y < bottom; ++y) {
      spread_row(data + ((y - corner.y) >> plane.shift_y) * stride, plane, left - corner.x, count,
                 row_to_fill(canvas.pixels, y, i) + left * plane.pixel_bytes);
    }
  }
}

frame cropped(frame const& whole, rect area, input_file const& file) {
  if (area.x < 0 || area.y < 0 || area.width < 1 || area.height < 1 ||
      area.x + area.width > whole.header.size.width ||
      area.y + area.height > whole.header.size.height) {
    file.fail("damaged HEIF: an image is smaller than its header says");
  }
  auto part = blank_like(whole.header, {area.width, area.height});
  paste(whole, {-area.x, -area.y}, part);
  return part;
}

/// A clean aperture gives its size, and how far its centre is from the image's, as fractions.
rect read_aperture(byte_reader in, extent whole) {
  std::array<double, 4> values{};
  for (auto& value : values) {
    auto const numerator = static_cast<std::int32_t>(in.big(4));
    value = static_cast<double>(numerator) / std::max(in.big(4), 1U);
  }
  auto const start = [&](std::int64_t side, int i) {
    return static_cast<std::int64_t>(
        std::floor((static_cast<double>(side) - values[i]) / 2 + values[i + 2]));
  };
  return {start(whole.width, 0), start(whole.height, 1), std::llround(values[0]),
          std::llround(values[1])};
}

/// The EXIF orientation that an item's rotations and mirrorings add up to.
int orientation_of(item const& image, input_file& file) {
  // What each orientation becomes after one more step.
  constexpr std::array turned_left{8, 5, 6, 7, 4, 1, 2, 3};
  constexpr std::array top_for_bottom{4, 3, 2, 1, 8, 7, 6, 5};
  constexpr std::array left_for_right{2, 1, 4, 3, 6, 5, 8, 7};
  int orientation = 1;
  for (auto const& property : image.properties) {
    if (property.type != "irot" && property.type != "imir") continue;
    int const value = byte_reader{file, property.start}.byte();
    if (property.type == "imir") {
      orientation = ((value & 1) == 0 ? top_for_bottom : left_for_right)[orientation - 1];
    } else {
      for (int turns = value & 3; turns > 0; --turns) orientation = turned_left[orientation - 1];
    }
  }
  return orientation;
}

bool is_image(item const& candidate) { return find_box(candidate.properties, "ispe") != nullptr; }

std::vector<std::uint32_t> targets(item const& from, char const* kind) {
  auto const found = from.references.find(kind);
  return found != from.references.end() ? found->second : std::vector<std::uint32_t>{};
}

struct tile_worker {
  explicit tile_worker(input_file& /*file*/) {}
};

class heif_source final : public source {
 public:
  explicit heif_source(open_request const& request)
      : request_{request}, file_{*request.file}, table_{read_items(file_)}, workers_{request} {
    std::set<std::uint32_t> used{table_.primary};
    for (auto const& [id, candidate] : table_.items) {
      auto const tiles =
          candidate.type == "grid" ? targets(candidate, "dimg") : std::vector<std::uint32_t>{};
      used.insert(tiles.begin(), tiles.end());
      // A tone map only combines two images that are frames themselves.
      if (candidate.references.contains("thmb") || candidate.type == "tmap") used.insert(id);
      if (request.skips_maps && candidate.references.contains("auxl")) used.insert(id);
      if (!is_alpha(candidate)) continue;
      for (auto const owner : targets(candidate, "auxl")) {
        if (alpha_of_.emplace(owner, id).second) used.insert(id);
      }
    }
    frames_.push_back(table_.primary);
    for (auto const& [id, candidate] : table_.items) {
      if (is_image(candidate) && !used.contains(id)) frames_.push_back(id);
    }
  }

  std::optional<frame_header> next_frame() override {
    if (next_frame_ == frames_.size()) return std::nullopt;
    auto const id = frames_[next_frame_++];
    auto const& image = item_at(id);
    frame_ = decode(image);
    if (auto const alpha = alpha_of_.find(id); alpha != alpha_of_.end()) {
      add_alpha(decode(item_at(alpha->second)));
    }
    auto const size = frame_.header.size;
    int const orientation = orientation_of(image, file_);
    if (auto const* const aperture = find_box(image.properties, "clap")) {
      frame_ = cropped(frame_, read_aperture(byte_reader{file_, aperture->start}, size), file_);
    } else if (orientation != 1) {  // Subsampled planes cannot be turned.
      frame_ = cropped(frame_, {0, 0, size.width, size.height}, file_);
    }
    frame_.header.orientation = orientation;
    frame_.header.colour_tags = colour_tags(image);
    return frame_.header;
  }

  strip read_strip(byte_buffer& /*storage*/) override { return std::move(frame_.pixels); }
  [[nodiscard]] std::string description() const override {
    return "HEIF (dav1d for AV1, FFmpeg for HEVC)";
  }

 private:
  [[nodiscard]] item const& item_at(std::uint32_t id) const {
    auto const found = table_.items.find(id);
    if (found == table_.items.end() || !is_image(found->second)) {
      file_.fail("damaged HEIF: an image is missing");
    }
    return found->second;
  }

  [[nodiscard]] bool is_alpha(item const& candidate) const {
    auto const* const kind = find_box(candidate.properties, "auxC");
    return kind != nullptr &&
           (file_.holds(kind->start + 4, "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha") ||
            file_.holds(kind->start + 4, "urn:mpeg:hevc:2015:auxid:1"));
  }

  [[nodiscard]] extent size_of(item const& image) const {
    byte_reader in{file_, find_box(image.properties, "ispe")->start + 4};
    extent const size{in.big(4), in.big(4)};
    request_.check_size(size);
    request_.announce_memory(size, 9);  // 16-bit 4:2:0 as it is decoded, and again unsubsampled.
    return size;
  }

  frame decode(item const& image) {
    return image.type == "grid" ? decode_grid(image) : decode_coded(image, request_.threads);
  }

  [[nodiscard]] frame decode_coded(item const& image, int threads) const {
    bool const is_av1 = image.type == "av01";
    auto const* const settings = find_box(image.properties, is_av1 ? "av1C" : "hvcC");
    if ((!is_av1 && image.type != "hvc1") || settings == nullptr) {
      file_.fail("cannot compare a HEIF image that is not AV1, HEVC or a grid of those");
    }
    auto const size = size_of(image);
    auto* const decoder = is_av1 ? decode_av1 : load_module<picture_decoder>("hevc_decoder");
    auto decoded =
        decoder({read_contents(file_, {*settings}), read_contents(file_, image.extents), size},
                file_, threads);
    apply_colour_codes(image, decoded.header.yuv);
    return decoded.header.size == size ? decoded
                                       : cropped(decoded, {0, 0, size.width, size.height}, file_);
  }

  [[nodiscard]] std::string colour_tags(item const& image) const {
    for (auto const& property : image.properties) {
      auto const profile_start = property.start + 4;  // After the kind of colour information.
      if (property.type == "colr" && !file_.holds(property.start, "nclx") &&
          profile_start <= property.end) {
        return icc_tag(read_contents(file_, {{"", profile_start, property.end}}));
      }
    }
    return {};
  }

  /// The container's word on the colour space outranks the codec's.
  void apply_colour_codes(item const& image, yuv_coding& coding) const {
    for (auto const& property : image.properties) {
      if (property.type != "colr" || !file_.holds(property.start, "nclx")) continue;
      byte_reader in{file_, property.start + 8};  // After the primaries and the transfer curve.
      coding = {static_cast<int>(in.big(2)), (in.byte() & 0x80) != 0};
    }
  }

  frame decode_grid(item const& grid) {
    auto const size = size_of(grid);
    auto const tiles = targets(grid, "dimg");
    // Version, flags, rows - 1, columns - 1.
    auto const shape = read_contents(file_, grid.extents);
    auto const rows = shape.size() < 4 ? 0 : std::to_integer<std::int64_t>(shape[2]) + 1;
    auto const columns = shape.size() < 4 ? 0 : std::to_integer<std::int64_t>(shape[3]) + 1;
    if (tiles.empty() || std::ssize(tiles) != rows * columns) {
      file_.fail("damaged HEIF: a grid lacks tiles");
    }
    auto const first = decode_coded(item_at(tiles[0]), request_.threads);
    auto const tile = first.header.size;
    if (tile.width * columns < size.width || tile.height * rows < size.height) {
      file_.fail("damaged HEIF: a grid's tiles do not cover it");
    }
    auto canvas = blank_like(first.header, size);
    workers_.run(rows * columns, [&](tile_worker& /*own*/, std::int64_t i) {
      auto const part = i == 0 ? first : decode_coded(item_at(tiles[i]), 1);
      if (part.header.size != tile || part.header.layout != first.header.layout) {
        file_.fail("damaged HEIF: a grid's tiles are not alike");
      }
      paste(part, {i % columns * tile.width, i / columns * tile.height}, canvas);
    });
    return canvas;
  }

  /// Alpha is coded as the luma of an image of its own.
  void add_alpha(frame const& alpha) {
    if (alpha.header.size != frame_.header.size) {
      file_.fail("cannot compare HEIF whose alpha has another size than its colour");
    }
    auto& layout = frame_.header.layout;
    auto channel = alpha.header.layout.channels[0];
    layout.planes.push_back(alpha.header.layout.planes[channel.plane]);
    frame_.pixels.planes.push_back(alpha.pixels.planes[channel.plane]);
    channel.name = alpha_name;
    channel.plane = static_cast<std::int32_t>(layout.planes.size()) - 1;
    layout.channels.push_back(channel);
    using owners = std::array<std::shared_ptr<void const>, 2>;
    frame_.pixels.owner = std::make_shared<owners>(owners{frame_.pixels.owner, alpha.pixels.owner});
  }

  open_request request_;
  input_file& file_;
  item_table table_;
  std::map<std::uint32_t, std::uint32_t> alpha_of_;
  std::vector<std::uint32_t> frames_;
  std::size_t next_frame_ = 0;
  frame frame_;
  parallel_chunks<tile_worker> workers_;
};

std::unique_ptr<source> open_heif(open_request const& request) {
  return std::make_unique<heif_source>(request);
}

}  // namespace
}  // namespace pxcmp::io::heif

PXCMP_MODULE_ENTRY(pxcmp::io::heif::open_heif)
