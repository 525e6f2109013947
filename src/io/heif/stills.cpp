#include "io/heif/stills.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "core/module.hpp"
#include "io/heif/av1_decoder.hpp"
#include "io/heif/canvas.hpp"
#include "io/heif/hevc_decoder.hpp"
#include "io/heif/properties.hpp"
#include "io/parts/byte_reader.hpp"

namespace pxcmp::io::heif {
namespace {

/// Every image should state its size, but early writers left that out for some.
bool is_image(item const& candidate) {
  return find_box(candidate.properties, "ispe") != nullptr || candidate.type == "av01" ||
         candidate.type == "hvc1";
}

std::vector<std::uint32_t> targets(item const& from, char const* kind) {
  auto const found = from.references.find(kind);
  return found != from.references.end() ? found->second : std::vector<std::uint32_t>{};
}

[[noreturn]] void refuse_kind(std::string type, input_file const& file) {
  static std::map<std::string, std::string> const names{
      {"iovl", "an overlay"},           {"iden", "derived from another"},
      {"sato", "computed from others"}, {"grid", "a grid within a grid"},
      {"unci", "uncompressed"},         {"mski", "a mask"},
      {"jpeg", "coded as JPEG"},        {"j2k1", "coded as JPEG 2000"},
      {"avc1", "coded as H.264"},       {"vvc1", "coded as H.266"},
      {"lhv1", "coded as layered HEVC"}};
  auto const known = names.find(type);
  std::replace_if(
      type.begin(), type.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '?');
  file.fail("cannot compare a HEIF image that is " +
            (known != names.end() ? known->second : "of the kind " + type));
}

av1_layers layers_of(item const& image, input_file& file) {
  constexpr int any_layer = 0xffff;
  av1_layers layers;
  if (auto const* const point = find_box(image.properties, "a1op")) {
    layers.operating_point = byte_reader{file, point->start}.byte() % 32;
  }
  if (auto const* const selector = find_box(image.properties, "lsel")) {
    auto const layer = static_cast<int>(byte_reader{file, selector->start}.big(2));
    if (layer != any_layer) layers.spatial_layer = layer;
  }
  return layers;
}

}  // namespace

stills::stills(open_request const& request, item_table table)
    : request_{request}, file_{*request.file}, table_{std::move(table)}, workers_{request} {
  if (table_.primary) ids_.push_back(*table_.primary);
  std::set<std::uint32_t> used{ids_.begin(), ids_.end()};
  for (auto const& [id, candidate] : table_.items) {
    if (candidate.type == "grid" || (request.skips_maps && candidate.type == "tmap")) {
      for (auto const part : targets(candidate, "dimg")) used.insert(part);
    }
    // A tone map only combines two images that are frames themselves.
    if (candidate.references.contains("thmb") || candidate.type == "tmap") used.insert(id);
    if (request.skips_maps && candidate.references.contains("auxl")) used.insert(id);
    if (!is_alpha(candidate.properties, file_)) continue;
    for (auto const owner : targets(candidate, "auxl")) {
      if (table_.items.contains(owner) && alpha_of_.emplace(owner, id).second) used.insert(id);
    }
  }
  for (auto const& [id, candidate] : table_.items) {
    if (is_image(candidate) && !used.contains(id)) ids_.push_back(id);
  }
}

frame stills::decode(std::uint32_t id) {
  auto const& properties = item_at(id).properties;
  return finished(decode_with_alpha(id, false), properties, orientation_of(properties, file_),
                  file_);
}

item const& stills::item_at(std::uint32_t id) const {
  auto const found = table_.items.find(id);
  if (found == table_.items.end() || !is_image(found->second)) {
    file_.fail("damaged HEIF: an image is missing");
  }
  return found->second;
}

extent stills::size_of(item const& image, extent unstated) const {
  auto size = unstated;
  if (auto const* const stated = find_box(image.properties, "ispe")) {
    byte_reader in{file_, stated->start + 4};
    size = {in.big(4), in.big(4)};
  }
  request_.check_size(size);
  request_.announce_memory(size, 9);  // 16-bit 4:2:0 as it is decoded, and again unsubsampled.
  return size;
}

frame stills::decode_with_alpha(std::uint32_t id, bool is_tile) {
  auto const& image = item_at(id);
  auto picture = decode_item(image, {}, is_tile);
  auto const alpha_id = alpha_of_.find(id);
  if (alpha_id == alpha_of_.end()) return picture;
  auto const& alpha = item_at(alpha_id->second);
  // Early writers turned only the colour, and meant both.
  if (int const own = orientation_of(alpha.properties, file_);
      own != 1 && own != orientation_of(image.properties, file_)) {
    file_.fail("cannot compare HEIF whose alpha is turned otherwise than its colour");
  }
  auto const coded = decode_item(alpha, picture.header.size, is_tile);
  // HEVC's writers leave the flag at video's range, whatever their alpha spans.
  bool const is_limited = !coded.header.yuv.full_range && alpha.type == "av01";
  add_alpha(picture, is_limited ? full_range_luma(coded) : coded, file_);
  if (image.references.contains("prem")) picture.header.tags.remarks = "premultiplied alpha";
  return picture;
}

frame stills::decode_item(item const& image, extent unstated_size, bool is_tile) {
  auto const size = size_of(image, unstated_size);
  int const threads = is_tile ? 1 : request_.threads;
  frame picture;
  if (image.type == "grid" && !is_tile) {
    picture = decode_grid(image);
  } else if (image.type == "av01") {
    auto const layers = layers_of(image, file_);
    // The layers above the wanted one are decoded too, and AV1 lets each grow 16 times.
    auto const largest = layers.spatial_layer ? extent{16 * size.width, 16 * size.height} : size;
    picture =
        av1_decoder{file_, largest, threads, layers}.decode(read_contents(file_, image.extents));
  } else if (image.type == "hvc1") {
    auto const* const settings = find_box(image.properties, "hvcC");
    if (settings == nullptr) file_.fail("damaged HEIF: an image lacks its codec's settings");
    picture = load_module<hevc_decoder>("hevc_decoder")(
        {read_contents(file_, {*settings}), read_contents(file_, image.extents), size}, file_,
        threads);
  } else {
    refuse_kind(image.type, file_);
  }
  if (picture.header.size != size) {
    picture = cropped(picture, {0, 0, size.width, size.height}, file_);
  }
  read_tags(image.properties, file_, picture.header);
  return picture;
}

frame stills::decode_grid(item const& grid) {
  auto const tiles = targets(grid, "dimg");
  input_file shape{file_.name(), read_contents(file_, grid.extents)};
  byte_reader in{shape, 1};  // After its version.
  int const side_bytes = (in.byte() & 1) != 0 ? 4 : 2;
  std::int64_t const rows = in.byte() + 1;
  std::int64_t const columns = in.byte() + 1;
  extent const size{in.big(side_bytes), in.big(side_bytes)};
  if (size != size_of(grid, size)) file_.fail("damaged HEIF: a grid states two sizes");
  if (std::ssize(tiles) != rows * columns) file_.fail("damaged HEIF: a grid lacks tiles");

  auto const first = decode_with_alpha(tiles[0], true);
  auto const tile = first.header.size;
  if (tile.width * columns < size.width || tile.height * rows < size.height) {
    file_.fail("damaged HEIF: a grid's tiles do not cover it");
  }
  auto canvas = blank_like(first.header, size);
  if (tile.width % 2 != 0 || tile.height % 2 != 0) forget_shared_samples(canvas);
  workers_.run(rows * columns, [&](tile_worker& /*own*/, std::int64_t i) {
    auto const part = i == 0 ? first : decode_with_alpha(tiles[i], true);
    if (part.header.size != tile || part.header.layout != first.header.layout) {
      file_.fail("cannot compare a HEIF grid whose tiles differ in size, depth or alpha");
    }
    paste(part, {i % columns * tile.width, i / columns * tile.height}, canvas);
  });
  return canvas;
}

}  // namespace pxcmp::io::heif
