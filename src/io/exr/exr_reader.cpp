// The module that reads OpenEXR. Each part is a frame, and so is each further mip or rip level.
// A deep one is a frame for each sample of its deepest pixel.

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/module.hpp"
#include "io/exr/chunk_decoder.hpp"
#include "io/exr/deep_image.hpp"
#include "io/parts/parallel_chunks.hpp"
#include "io/parts/strips.hpp"

namespace pxcmp::io::exr {
namespace {

/// Copies each sample of a subsampled plane from its top left pixel to the others that it covers.
void spread_samples(picture const& image, std::size_t plane, strip const& band) {
  auto const sampling = image.sampling[plane];
  auto const width = image.header.size.width;
  std::int64_t const size = image.header.layout.planes[plane].pixel_bytes;
  for (auto y = band.top; y < band.bottom(); ++y) {
    auto* const row = row_to_fill(band, y, plane);
    if (y % sampling.height != 0) {
      std::memcpy(row, row_to_fill(band, y - 1, plane), width * size);
      continue;
    }
    for (std::int64_t x = 0; x < width; ++x) {
      if (x % sampling.width != 0) std::memcpy(row + x * size, row + (x - 1) * size, size);
    }
  }
}

class exr_source final : public source {
 public:
  explicit exr_source(open_request const& request)
      : request_{request}, exr_{*request.file}, levels_{exr_.levels()}, workers_{request} {}

  std::optional<frame_header> next_frame() override {
    next_row_ = 0;
    if (deep_ && ++slice_ < deep_->slices()) return deep_->header();
    deep_.reset();
    if (next_level_ == levels_.size()) {
      request_.check_no_second_file(data_end_, "v/1\x01");
      return std::nullopt;
    }
    image_ = exr_.describe(levels_[next_level_++], request_);
    if (!image_.is_deep) return image_.header;
    read_deep_level();
    return deep_->header();
  }

  strip read_strip(byte_buffer& storage) override {
    if (deep_) {
      auto band = blank_strip(deep_->header(), next_row_, storage);
      deep_->fill(slice_, band);
      next_row_ = band.bottom();
      return band;
    }
    auto const size = image_.header.size;
    auto const chunk = image_.chunk_size;
    auto const across = (size.width + chunk.width - 1) / chunk.width;
    auto band = blank_strip(image_.header, next_row_, band_rows(across), storage);
    auto const count = (band.rows + chunk.height - 1) / chunk.height * across;
    std::vector<std::uint64_t> ends(count);
    workers_.run(count, [&](chunk_decoder& decoder, std::int64_t i) {
      point const corner{i % across * chunk.width, band.top + i / across * chunk.height};
      rect const area{corner.x, corner.y, std::min(chunk.width, size.width - corner.x),
                      std::min(chunk.height, size.height - corner.y)};
      auto const stored = exr_.locate(image_, corner);
      ends[i] = stored.data_offset + stored.packed_size;
      decoder.decode(image_, stored, area, band);
    });
    data_end_ = std::max(data_end_, *std::max_element(ends.begin(), ends.end()));
    for (std::size_t plane = 0; plane < image_.sampling.size(); ++plane) {
      if (image_.sampling[plane].pixels() > 1) spread_samples(image_, plane, band);
    }
    next_row_ = band.bottom();
    return band;
  }

  [[nodiscard]] std::string description() const override { return "EXR (OpenEXR)"; }

 private:
  void read_deep_level() {
    auto const size = image_.header.size;
    for (std::int64_t y = 0; y < size.height; y += image_.chunk_size.height) {
      for (std::int64_t x = 0; x < size.width; x += image_.chunk_size.width) {
        auto const stored = exr_.locate(image_, {x, y});
        data_end_ = std::max(data_end_, stored.data_offset + stored.packed_size);
      }
    }
    deep_.emplace(image_, request_);
    slice_ = 0;
  }

  /// A band holds whole chunks, and whole samples of every subsampled channel.
  [[nodiscard]] std::int64_t band_rows(std::int64_t across) const {
    auto const chunk = image_.chunk_size;
    auto const chunk_bytes = static_cast<double>(chunk.width) * static_cast<double>(chunk.height) *
                             static_cast<double>(bytes_per_pixel(image_.header.layout));
    auto rows = workers_.rows_per_band(across, chunk_bytes) * chunk.height;
    for (auto const sampling : image_.sampling) {
      if (rows < image_.header.size.height) rows = std::lcm(rows, sampling.height);
    }
    return rows;
  }

  open_request request_;
  exr_file exr_;
  std::vector<level> levels_;
  std::size_t next_level_ = 0;
  /// Where the last of the chunks read so far ends in the file.
  std::uint64_t data_end_ = 0;
  picture image_;
  std::optional<deep_image> deep_;
  std::uint32_t slice_ = 0;
  std::int64_t next_row_ = 0;
  parallel_chunks<chunk_decoder> workers_;
};

std::unique_ptr<source> open_exr(open_request const& request) {
  return std::make_unique<exr_source>(request);
}

}  // namespace
}  // namespace pxcmp::io::exr

PXCMP_MODULE_ENTRY(pxcmp::io::exr::open_exr)
