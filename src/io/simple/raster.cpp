#include "io/simple/raster.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "io/parts/strips.hpp"

namespace pxcmp::io {
namespace {

std::uint8_t* bytes_of(std::byte* data) { return reinterpret_cast<std::uint8_t*>(data); }

class raster_source final : public source {
 public:
  raster_source(open_request request, raster_parser* parse, std::string description)
      : request_{std::move(request)},
        in_{*request_.file},
        parse_{parse},
        description_{std::move(description)} {}

  std::optional<frame_header> next_frame() override {
    bool const first = !image_;
    if (!first) {
      if (!image_->decode) in_.seek(offset_ + image_->header.size.height * image_->stride);
      in_.seek(std::max(in_.position(), image_->end));
      in_.file().forget_before(in_.position());
    }
    auto next = parse_(in_, request_, first);
    if (!next) return std::nullopt;
    image_ = std::move(next);
    offset_ = in_.position();
    next_row_ = 0;
    whole_.reset();
    if (!image_->decode) {
      require_bytes(in_.file(), offset_, image_->header.size.height, image_->stride);
    }
    return image_->header;
  }

  strip read_strip(byte_buffer& storage) override {
    auto const& image = *image_;
    auto rows = blank_strip(image.header, next_row_, storage);
    auto const row_bytes = rows.planes[0].stride;
    bool const joins =
        row_bytes <= max_joined_row_bytes && (image.bottom_up || image.stride != row_bytes);
    auto const stored = stored_rows(rows, image.convert || joins ? scratch_ : storage);
    next_row_ = rows.bottom();
    if (!image.convert) {
      strip in_place{rows.top, rows.rows, {stored}, memory_space::host, whole_};
      if (!joins) return in_place;
      copy_rows(in_place, rows, image.header.layout, image.header.size.width);
      return rows;
    }
    auto const* row = reinterpret_cast<std::uint8_t const*>(stored.data);
    for (std::int64_t i = 0; i < rows.rows; ++i) {
      image.convert(row + i * stored.stride, row_to_fill(rows, rows.top + i));
    }
    return rows;
  }

  [[nodiscard]] std::string description() const override { return description_; }

 private:
  /// The stored form of the `wanted` rows, in `space` or in `whole_`.
  plane_rows stored_rows(strip const& wanted, byte_buffer& space) {
    auto const stride = image_->stride;
    auto const height = image_->header.size.height;
    if (image_->decode && image_->bottom_up) {
      if (!whole_) {
        whole_ = std::make_shared<byte_buffer>();
        decode_rows(height, *whole_);
      }
      return {whole_->data() + (height - 1 - wanted.top) * stride, -stride};
    }
    if (image_->decode) {
      decode_rows(wanted.rows, space);
    } else {
      auto const first = image_->bottom_up ? height - wanted.bottom() : wanted.top;
      in_.file().read_exactly(offset_ + first * stride, space.reset(wanted.rows * stride));
    }
    if (!image_->bottom_up) return {space.data(), stride};
    return {space.data() + (wanted.rows - 1) * stride, -stride};
  }

  void decode_rows(std::int64_t count, byte_buffer& space) {
    auto* const out = bytes_of(space.reset(count * image_->stride).data());
    for (std::int64_t i = 0; i < count; ++i) image_->decode(out + i * image_->stride);
  }

  open_request request_;
  byte_reader in_;
  raster_parser* parse_;
  std::string description_;
  std::optional<raster> image_;
  std::uint64_t offset_ = 0;
  std::int64_t next_row_ = 0;
  byte_buffer scratch_;
  std::shared_ptr<byte_buffer> whole_;
};

}  // namespace

void raster::use(bit_fields const& fields) {
  header.layout = fields.layout();
  if (fields.in_place()) return;
  convert = [fields, width = header.size.width](std::uint8_t const* stored, std::uint8_t* out) {
    fields.unpack(stored, width, out);
  };
}

void raster::use(palette colours, int bits, pixel_layout layout, input_file const& file) {
  header.layout = std::move(layout);
  convert = [colours = std::move(colours), bits, width = header.size.width, &file,
             indices = std::vector<std::uint8_t>{}](std::uint8_t const* stored,
                                                    std::uint8_t* out) mutable {
    if (bits < 8) {
      indices.resize(width);
      unpack_bits(stored, bits, width, indices.data());
      stored = indices.data();
    }
    colours.expand(stored, bits == 16 ? 2 : 1, width, out, file);
  };
}

bool uses_fourth_byte(std::uint8_t const* row, std::int64_t pixels) {
  std::uint8_t any = 0;
  for (std::int64_t x = 0; x < pixels; ++x) any |= row[4 * x + 3];
  return any != 0;
}

bool uses_fourth_byte(input_file& file, std::uint64_t offset, extent size) {
  byte_reader in{file, offset};
  for (auto left = size.pixels(); left > 0;) {
    auto const pixels = std::min(left, strip_bytes / 4);
    if (uses_fourth_byte(in.take(4 * pixels), pixels)) return true;
    left -= pixels;
  }
  return false;
}

std::unique_ptr<source> open_rasters(open_request const& request, raster_parser* parse,
                                     std::string description) {
  return std::make_unique<raster_source>(request, parse, std::move(description));
}

}  // namespace pxcmp::io
