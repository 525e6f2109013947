#include "io/exr/deep_image.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include <Iex.h>
#include <ImfDeepFrameBuffer.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <fmt/core.h>

#include "io/exr/library_io.hpp"
#include "io/parts/strips.hpp"

namespace pxcmp::io::exr {

deep_image::deep_image(picture const& image, open_request const& request)
    : request_{request}, header_{image.header} {
  auto const [width, height] = header_.size;
  auto& layout = header_.layout;
  require_stored(static_cast<double>(header_.size.pixels()) * sizeof(std::uint32_t));
  counts_.resize(header_.size.pixels());
  try {
    file_stream stream{*request.file};
    Imf::MultiPartInputFile parts{stream, 0, false};
    auto const place = image.place;
    if (image.is_tiled) {
      auto const right = static_cast<int>((width - 1) / image.chunk_size.width);
      auto const bottom = static_cast<int>((height - 1) / image.chunk_size.height);
      read(
          Imf::DeepTiledInputPart{parts, place.part}, image,
          [&](auto& part) { part.readPixelSampleCounts(0, right, 0, bottom, place.x, place.y); },
          [&](auto& part) { part.readTiles(0, right, 0, bottom, place.x, place.y); });
    } else {
      auto const top = static_cast<int>(header_.origin.y);
      auto const bottom = static_cast<int>(top + height - 1);
      read(
          Imf::DeepScanLineInputPart{parts, place.part}, image,
          [&](auto& part) { part.readPixelSampleCounts(top, bottom); },
          [&](auto& part) { part.readPixels(top, bottom); });
    }
  } catch (Iex::BaseExc const&) {
    request.file->fail("damaged EXR: its deep data cannot be decoded");
  }
  std::string name = "sample count";
  while (std::ranges::count(layout.channels, name, &channel_layout::name) > 0) name += '_';
  layout.channels.push_back({name, sample_type::u32, static_cast<int>(layout.planes.size()), 0,
                             unsigned_max(sample_type::u32)});
  layout.planes.push_back({sizeof(std::uint32_t)});
}

/// Keeps a small file from claiming much memory: deflate shrinks data 1032 times at most.
void deep_image::require_stored(double bytes) const {
  if (bytes > 1032 * static_cast<double>(request_.file->size())) {
    request_.file->fail("damaged EXR: it claims more deep data than it can hold");
  }
}

template <class Part, class ReadCounts, class ReadSamples>
void deep_image::read(Part part, picture const& image, ReadCounts read_counts,
                      ReadSamples read_samples) {
  auto const width = header_.size.width;
  // OpenEXR wants the address that pixel 0,0 would have, which may lie outside the array.
  auto const base_of = [&](auto& pixels) {
    auto const before = (header_.origin.y * width + header_.origin.x) * sizeof pixels[0];
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<char*>(reinterpret_cast<std::uintptr_t>(pixels.data()) - before);
  };
  request_.announce_memory(header_.size, 4 + 8 * std::ssize(image.names));
  starts_.assign(image.names.size(), std::vector<std::byte*>(counts_.size()));
  Imf::DeepFrameBuffer slices;
  slices.insertSampleCountSlice(
      {Imf::UINT, base_of(counts_), sizeof(std::uint32_t), sizeof(std::uint32_t) * width});
  for (auto const& channel : header_.layout.channels) {
    slices.insert(image.names[channel.plane],
                  {library_type(channel.type), base_of(starts_[channel.plane]), sizeof(std::byte*),
                   sizeof(std::byte*) * width, static_cast<std::size_t>(size_of(channel.type))});
  }
  part.setFrameBuffer(slices);
  read_counts(part);
  make_room(bytes_per_pixel(header_.layout));
  read_samples(part);
}

void deep_image::make_room(std::int64_t sample_bytes) {
  auto const pixels = header_.size.pixels();
  auto const total = std::accumulate(counts_.begin(), counts_.end(), std::int64_t{0});
  require_stored(static_cast<double>(total) * static_cast<double>(sample_bytes));
  slices_ = std::max(std::ranges::max(counts_), 1U);
  if (slices_ > request_.options.max_pixels / pixels) {
    request_.file->fail(
        fmt::format("{}x{} with up to {} deep samples is over the limit of {} pixels; raise it "
                    "with --max-pixels",
                    header_.size.width, header_.size.height, slices_, request_.options.max_pixels));
  }
  request_.announce_memory(header_.size,
                           4 + 8 * std::ssize(starts_) + total * sample_bytes / pixels);
  auto* next = samples_.reset(total * sample_bytes).data();
  // The library leaves out what a chunk lacks.
  std::fill_n(next, samples_.size(), std::byte{});
  for (std::size_t plane = 0; plane < starts_.size(); ++plane) {
    for (std::int64_t i = 0; i < pixels; ++i) {
      starts_[plane][i] = next;
      next += std::int64_t{counts_[i]} * header_.layout.planes[plane].pixel_bytes;
    }
  }
}

void deep_image::fill(std::uint32_t slice, strip const& band) const {
  auto const first = band.top * header_.size.width;
  auto const pixels = band.rows * header_.size.width;
  for (std::size_t plane = 0; plane < starts_.size(); ++plane) {
    std::int64_t const size = header_.layout.planes[plane].pixel_bytes;
    auto* const out = row_to_fill(band, band.top, plane);
    std::fill_n(out, pixels * size, 0);
    for (std::int64_t i = 0; i < pixels; ++i) {
      if (slice >= counts_[first + i]) continue;
      std::memcpy(out + i * size, starts_[plane][first + i] + slice * size, size);
    }
  }
  std::memcpy(row_to_fill(band, band.top, starts_.size()), &counts_[first],
              pixels * sizeof(std::uint32_t));
}

}  // namespace pxcmp::io::exr
