#include "io/png/colour_chunks.hpp"

#include <algorithm>

#include "io/png/chunk_stream.hpp"
#include "io/png/zlib_stream.hpp"

namespace pxcmp::io::png {
namespace {

constexpr std::size_t max_profile_bytes = 16 << 20;

/// gAMA and cHRM hold hundred-thousandths.
double number_at(std::span<std::byte const> contents, std::size_t index) {
  return big_endian(contents.subspan(4 * index, 4)) / 1e5;
}

}  // namespace

void colour_chunks::add(std::uint32_t type, std::span<std::byte const> contents) {
  if (type == tag("cICP") && contents.size() == 4 && !coded_) {
    coded_ = {.primaries = std::to_integer<int>(contents[0]),
              .transfer = std::to_integer<int>(contents[1]),
              .could_be_stated = true};
    full_range_ = contents[3] != std::byte{0};
  } else if (type == tag("iCCP") && !others_.profile) {
    // A name, its NUL and the method of compression come first.
    auto const name = std::ranges::find(contents, std::byte{0}) - contents.begin();
    auto const packed = contents.subspan(std::min<std::size_t>(name + 2, contents.size()));
    auto const profile = inflate_start(packed, max_profile_bytes);
    others_.set_profile(profile.empty() ? packed : profile);
  } else if (type == tag("sRGB")) {
    others_.primaries = 1;
    others_.transfer = 13;
  } else if (type == tag("cHRM") && contents.size() == 32 && !others_.end_points) {
    // White comes first here.
    auto& points = others_.end_points.emplace();
    for (std::size_t i = 0; i < points.size(); ++i) points[i] = number_at(contents, (i + 2) % 8);
  } else if (type == tag("gAMA") && contents.size() == 4 && !others_.gamma) {
    if (auto const inverse = number_at(contents, 0); inverse > 0) others_.gamma = 1 / inverse;
  }
}

}  // namespace pxcmp::io::png
