// The module that reads Windows icons and cursors. Each entry is a frame, and is a PNG or a BMP.

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "core/module.hpp"
#include "io/parts/byte_reader.hpp"
#include "io/parts/checksum.hpp"
#include "io/parts/strips.hpp"
#include "io/parts/unpack.hpp"
#include "io/png/png_reader.hpp"
#include "io/simple/readers.hpp"

namespace pxcmp::io {
namespace {

using namespace std::string_view_literals;

struct entry {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  /// A cursor's hot spot, in words.
  std::string remarks;
};

std::vector<entry> read_directory(open_request const& request) {
  byte_reader in{*request.file, 2};
  bool const is_cursor = in.little(2) == 2;
  std::vector<entry> entries(in.little(2));
  std::uint64_t end = 0;
  for (auto& each : entries) {
    in.skip(4);  // The size and depth here are often wrong, and each image has its own.
    point const hot_spot{in.little(2), in.little(2)};
    if (is_cursor) each.remarks = fmt::format("hot spot at {},{}", hot_spot.x, hot_spot.y);
    auto const bytes = in.little(4);
    each.start = in.little(4);
    each.end = each.start + bytes;
    end = std::max(end, each.end);
  }
  require_bytes(*request.file, end, 0);
  for (auto const signature : {"\0\0\1\0"sv, "\0\0\2\0"sv}) {
    request.check_no_second_file(end, signature);
  }
  return entries;
}

/// A request for the bytes from `start` to `end`, after a `prefix`. `amend` may alter them.
template <class Amend>
open_request part_of(open_request request, std::size_t prefix, std::uint64_t start,
                     std::uint64_t end, Amend const& amend) {
  auto& file = *request.file;
  require_bytes(file, end, 0);
  std::vector<std::byte> bytes(prefix + end - start);
  file.read_exactly(start, std::span{bytes}.subspan(prefix));
  amend(reinterpret_cast<std::uint8_t*>(bytes.data()));
  request.file = std::make_shared<input_file>(file.name(), std::move(bytes));
  return request;
}

/// Rows are padded to 4 bytes, except by Pillow.
std::uint64_t mask_stride(extent size, std::uint64_t mask_bytes) {
  std::uint64_t const packed = (size.width + 7) / 8;
  return mask_bytes == packed * size.height ? packed : (packed + 3) / 4 * 4;
}

/// The rows at `offset` run upwards, and have a 1 for each hidden pixel. This gives them as alpha.
std::vector<std::uint8_t> read_mask(input_file& file, std::uint64_t offset, std::uint64_t stride,
                                    extent size) {
  std::vector<std::uint8_t> alpha(size.pixels());
  byte_reader in{file, offset};
  for (auto y = size.height - 1; y >= 0; --y) {
    unpack_bits(in.take(stride), 1, size.width, &alpha[y * size.width]);
  }
  for (auto& sample : alpha) sample = sample != 0 ? 0 : 255;
  return alpha;
}

void add_alpha(frame& image, std::vector<std::uint8_t> const& alpha) {
  auto& layout = image.header.layout;
  auto const colours = std::move(image.pixels);
  auto const colour_layout = layout;
  layout.channels.push_back({alpha_name, sample_type::u8, 1});
  layout.planes.push_back({1});
  image.pixels = blank_frame(image.header);
  auto colour_rows = image.pixels;
  colour_rows.planes.pop_back();
  copy_rows(colours, colour_rows, colour_layout, image.header.size.width);
  std::copy(alpha.begin(), alpha.end(), row_to_fill(image.pixels, 0, 1));
}

/// The entry is a BMP without its file header, of twice the height: the mask follows the colours.
frame read_bitmap(open_request const& request, entry const& where) {
  constexpr std::uint32_t file_header_bytes = 14;
  constexpr std::uint32_t info_header_bytes = 40;
  constexpr std::uint32_t with_bit_fields = 3;
  auto& file = *request.file;
  byte_reader in{file, where.start};
  std::uint64_t const header_bytes = in.little(4);
  extent const size{static_cast<std::int32_t>(in.little(4)),
                    static_cast<std::int32_t>(in.little(4)) / 2};
  in.skip(2);
  auto const bits = in.little(2);
  auto const compression = in.little(4);
  in.skip(12);
  std::uint64_t colours = in.little(4);
  if (header_bytes < info_header_bytes || (compression != 0 && compression != with_bit_fields)) {
    file.fail("unsupported icon: an entry is neither a PNG nor an uncompressed bitmap");
  }
  request.check_size(size);
  if (colours == 0 && bits <= 8) colours = 1U << bits;
  bool const has_loose_fields = compression == with_bit_fields && header_bytes == info_header_bytes;
  auto const pixels_at = header_bytes + 4 * colours + (has_loose_fields ? 12 : 0);
  auto const mask_at = where.start + pixels_at + (size.width * bits + 31) / 32 * 4 * size.height;

  auto const bmp = part_of(request, file_header_bytes, where.start, mask_at, [&](auto* bytes) {
    std::copy_n("BM", 2, bytes);
    store<std::uint32_t>(bytes + 10, file_header_bytes + pixels_at);
    store<std::uint32_t>(bytes + file_header_bytes + 8, size.height);
  });
  auto image = read_frame(*open_bmp(bmp)).value();
  auto const stride = mask_stride(size, where.end - mask_at);
  // Some writers leave the mask out in 32 bits.
  if (bits == 32 && mask_at + stride * size.height > where.end) return image;
  auto const mask = read_mask(file, mask_at, stride, size);
  if (image.header.layout.channels.size() == 3) {
    add_alpha(image, mask);
  } else {
    // Only a display that cannot blend uses it.
    checksum sum;
    sum.add({reinterpret_cast<char const*>(mask.data()), mask.size()});
    image.header.tags.rendering = "a mask " + sum.text();
  }
  return image;
}

class icon_source final : public source {
 public:
  explicit icon_source(open_request request) : request_{std::move(request)} {}

  std::optional<frame_header> next_frame() override {
    if (entries_.empty()) entries_ = read_directory(request_);
    if (png_) {
      if (auto header = png_->next_frame()) return header;
      png_.reset();
    }
    if (next_ == entries_.size()) return std::nullopt;
    auto const& where = entries_[next_++];
    if (request_.file->holds(where.start, "\x89PNG")) {
      png_ = open_png(part_of(request_, 0, where.start, where.end, [](auto* /*bytes*/) {}));
      image_ = {png_->next_frame().value()};
    } else {
      image_ = read_bitmap(request_, where);
    }
    image_.header.tags.remarks = where.remarks;
    return image_.header;
  }

  strip read_strip(byte_buffer& storage) override {
    return png_ ? png_->read_strip(storage) : std::move(image_.pixels);
  }

  [[nodiscard]] std::string description() const override { return "ICO (built in)"; }

 private:
  open_request request_;
  std::vector<entry> entries_;
  std::size_t next_ = 0;
  std::unique_ptr<source> png_;
  frame image_;
};

std::unique_ptr<source> open_icon(open_request const& request) {
  return std::make_unique<icon_source>(request);
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_icon)
