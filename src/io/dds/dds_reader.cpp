// The module that reads DirectDraw surfaces. Each face or array element gives a frame for each of
// its mip levels, and each level of a volume one for each slice: the order in which they are
// stored.

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "core/module.hpp"
#include "io/dds/texel_format.hpp"
#include "io/parts/byte_reader.hpp"
#include "io/parts/planned_source.hpp"

namespace pxcmp::io::dds {
namespace {

using namespace std::string_view_literals;

class dds_file {
 public:
  explicit dds_file(open_request const& request) : file_{*request.file} {
    byte_reader in{file_, 8};
    auto const flags = in.little(4);
    size_.height = in.little(4);
    size_.width = in.little(4);
    auto const pitch = in.little(4);
    auto const depth = in.little(4);
    auto const levels = in.little(4);
    request.check_size(size_);
    read_format(in);
    if (is_volume_) depth_ = std::max(depth, 1U);
    choose_row_alignment(flags, pitch);
    count_levels(flags, levels);
    require_bytes(file_, offset_, elements_, element_bytes());
    request.check_no_second_file(offset_ + elements_ * element_bytes(), "DDS \x7c\0\0\0"sv);
  }

  std::optional<planned_frame> next() {
    if (element_ == elements_) return std::nullopt;
    auto const size = level_size(level_);
    planned_frame frame{
        {size, format_.layout},
        [this, size, start = offset_](auto& rows) { fill(rows, size.width, start); },
        block_side()};
    frame.header.tags = tags_;
    offset_ += slice_bytes(size);
    if (++slice_ == slices(level_)) {
      slice_ = 0;
      level_ = (level_ + 1) % levels_;
      if (level_ == 0) ++element_;
    }
    return frame;
  }

 private:
  /// Reads the rest of the header, and leaves `offset_` at the pixels.
  void read_format(byte_reader& in) {
    constexpr std::uint32_t cube_faces = 0xfc00;
    constexpr std::uint32_t volume = 0x20'0000;
    in.seek(80);
    legacy_format const stated{in.little(4),
                               in.little(4),
                               in.little(4),
                               {in.little(4), in.little(4), in.little(4), in.little(4)}};
    in.seek(112);
    auto const kind = in.little(4);
    offset_ = 128;
    bool is_cube = (kind & cube_faces) != 0;
    bool is_premultiplied = stated.four_cc == four_cc("DXT2") || stated.four_cc == four_cc("DXT4");
    if (stated.four_cc == four_cc("DX10")) {
      in.seek(offset_);
      format_ = dxgi_format(in.little(4), file_);
      is_volume_ = in.little(4) == 4;
      is_cube = (in.little(4) & 4) != 0 || is_cube;
      elements_ = std::uint64_t{std::max(in.little(4), 1U)} * (is_cube ? 6 : 1);
      is_premultiplied = (in.little(4) & 7) == 2;
      offset_ = in.position();
    } else {
      format_ = format_of(corrected(stated), file_, offset_);
      is_volume_ = (kind & volume) != 0;
      elements_ = std::max(std::popcount(kind & cube_faces), 1);
    }
    if (format_.is_srgb) tags_.colour = {.primaries = 1, .transfer = 13};
    if (is_premultiplied) tags_.remarks = "premultiplied alpha";
  }

  /// Pillow 9.4 describes grey as RGB, but stores a byte for it and one for any alpha.
  [[nodiscard]] legacy_format corrected(legacy_format stated) const {
    constexpr std::uint32_t luminance = 0x2'0000;
    std::uint32_t const bytes = stated.masks[3] != 0 ? 2 : 1;
    if ((stated.flags & luminance) == 0 || stated.bits < 24 ||
        file_.size() != offset_ + size_.pixels() * bytes) {
      return stated;
    }
    return {stated.flags, 0, 8 * bytes, {0xff, 0, 0, bytes == 2 ? 0xff00U : 0}};
  }

  /// Rows should be packed, but some old writers pad them to 4 bytes and say so in the pitch.
  void choose_row_alignment(std::uint32_t flags, std::uint32_t pitch) {
    constexpr std::uint32_t has_pitch = 0x8;
    if (format_.decode_block != nullptr || (flags & has_pitch) == 0) return;
    row_alignment_ = 4;
    bool const is_padded = pitch == row_bytes(size_.width) && pitch != size_.width * format_.bytes;
    if (!is_padded || offset_ + slice_bytes(size_) > file_.size()) row_alignment_ = 1;
  }

  /// Writers disagree on the flag for the count, so without it the file's length decides.
  void count_levels(std::uint32_t flags, std::uint32_t stated) {
    constexpr std::uint32_t has_levels = 0x2'0000;
    auto const longest = static_cast<std::uint64_t>(std::max({size_.width, size_.height, depth_}));
    if (depth_ > max_side) file_.fail("the header is damaged: the volume is too deep");
    // A volume's bytes could overflow, were its top level not known to fit.
    require_bytes(file_, offset_, depth_, slice_bytes(size_));
    bool const has_more = (file_.size() - offset_) / elements_ > element_bytes();
    if (stated <= 1 || ((flags & has_levels) == 0 && !has_more)) return;
    if (stated > std::bit_width(longest)) {
      file_.fail("the header is damaged: there are more mip levels than the size allows");
    }
    levels_ = static_cast<int>(stated);
  }

  [[nodiscard]] int block_side() const { return format_.decode_block != nullptr ? 4 : 1; }
  [[nodiscard]] std::int64_t blocks_in(std::int64_t pixels) const {
    return (pixels + block_side() - 1) / block_side();
  }
  [[nodiscard]] std::int64_t row_bytes(std::int64_t width) const {
    return (blocks_in(width) * format_.bytes + row_alignment_ - 1) / row_alignment_ *
           row_alignment_;
  }
  [[nodiscard]] std::uint64_t slice_bytes(extent size) const {
    return row_bytes(size.width) * blocks_in(size.height);
  }
  [[nodiscard]] static std::int64_t at_level(std::int64_t length, int level) {
    return std::max<std::int64_t>(length >> level, 1);
  }
  [[nodiscard]] extent level_size(int level) const {
    return {at_level(size_.width, level), at_level(size_.height, level)};
  }
  [[nodiscard]] std::int64_t slices(int level) const { return at_level(depth_, level); }
  [[nodiscard]] std::uint64_t element_bytes() const {
    std::uint64_t bytes = 0;
    for (int i = 0; i < levels_; ++i) bytes += slices(i) * slice_bytes(level_size(i));
    return bytes;
  }

  void fill(strip const& rows, std::int64_t width, std::uint64_t start) {
    auto const stride = row_bytes(width);
    auto const count = blocks_in(rows.rows);
    file_.read_exactly(start + rows.top / block_side() * stride, stored_.reset(count * stride));
    auto const* in = reinterpret_cast<std::uint8_t const*>(stored_.data());
    for (auto y = rows.top; y < rows.bottom(); y += block_side(), in += stride) {
      if (format_.decode_block != nullptr) {
        decode_blocks(in, width, rows, y);
      } else if (format_.unpack) {
        format_.unpack(in, width, row_to_fill(rows, y));
      } else {
        std::copy_n(in, width * format_.bytes, row_to_fill(rows, y));
      }
    }
  }

  void decode_blocks(std::uint8_t const* in, std::int64_t width, strip const& rows,
                     std::int64_t y) const {
    auto const pixel_bytes = format_.layout.planes[0].pixel_bytes;
    auto const stride = rows.planes[0].stride;
    auto const height = std::min<std::int64_t>(4, rows.bottom() - y);
    for (std::int64_t x = 0; x < width; x += 4, in += format_.bytes) {
      auto* const out = row_to_fill(rows, y) + x * pixel_bytes;
      auto const visible = std::min<std::int64_t>(4, width - x);
      if (visible == 4 && height == 4) {
        format_.decode_block(in, out, stride);
        continue;
      }
      constexpr int edge_stride = 4 * 6;  // Four pixels of three halves.
      std::array<std::uint8_t, 4 * edge_stride> edge{};
      format_.decode_block(in, edge.data(), edge_stride);
      for (int i = 0; i < height; ++i) {
        std::copy_n(&edge[i * edge_stride], visible * pixel_bytes, out + i * stride);
      }
    }
  }

  input_file& file_;
  texel_format format_;
  frame_tags tags_;
  extent size_;
  bool is_volume_ = false;
  std::int64_t depth_ = 1;
  int levels_ = 1;
  /// Faces times array elements.
  std::uint64_t elements_ = 1;
  int row_alignment_ = 1;
  byte_buffer stored_;

  // The next frame.
  std::uint64_t offset_ = 0;
  std::uint64_t element_ = 0;
  int level_ = 0;
  std::int64_t slice_ = 0;
};

std::unique_ptr<source> open_dds(open_request const& request) {
  return std::make_unique<planned_source<dds_file>>(request, "DDS (built in)");
}

}  // namespace
}  // namespace pxcmp::io::dds

PXCMP_MODULE_ENTRY(pxcmp::io::dds::open_dds)
