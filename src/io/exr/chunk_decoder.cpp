#include "io/exr/chunk_decoder.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include <Iex.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfTiledInputPart.h>
#include <libdeflate.h>

#include "io/exr/library_io.hpp"
#include "io/parts/strips.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io::exr {
namespace {

using std::uint8_t;
using byte_vector = uint8_t __attribute__((vector_size(16)));

/// Moves lanes up by `Lanes`, and zeros in.
template <int Lanes>
byte_vector shifted(byte_vector v) {
  constexpr int k = 16 - Lanes;
  return __builtin_shufflevector(byte_vector{}, v, k, k + 1, k + 2, k + 3, k + 4, k + 5, k + 6,
                                 k + 7, k + 8, k + 9, k + 10, k + 11, k + 12, k + 13, k + 14,
                                 k + 15);
}

/// RLE and ZIP store each byte as its difference from the one before, plus 128.
void sum_differences(uint8_t* bytes, std::size_t count) {
  uint8_t sum = 128;  // Cancels the 128 that the first byte lacks.
  std::size_t i = 0;
  for (; i + sizeof(byte_vector) <= count; i += sizeof(byte_vector)) {
    byte_vector v = load<byte_vector>(bytes + i) - 128;
    v += shifted<1>(v);
    v += shifted<2>(v);
    v += shifted<4>(v);
    v += shifted<8>(v);
    store<byte_vector>(bytes + i, v + sum);
    sum += v[15];
  }
  for (; i < count; ++i) bytes[i] = sum += bytes[i] - 128;
}

/// They also store all even bytes before all odd ones. Samples have 2 or 4, so `count` is even.
void interleave(uint8_t const* __restrict in, std::size_t count, uint8_t* __restrict out) {
  for (std::size_t i = 0; i < count / 2; ++i) {
    out[2 * i] = in[i];
    out[2 * i + 1] = in[count / 2 + i];
  }
}

/// Returns whether the runs fill `out` exactly.
bool expand_runs(std::span<std::byte const> in, std::span<std::byte> out) {
  while (in.size() >= 2) {
    auto const code = static_cast<std::int8_t>(in[0]);
    std::size_t const count = code < 0 ? -code : code + 1;
    std::size_t const stored = code < 0 ? count : 1;
    if (count > out.size() || stored >= in.size()) return false;
    if (code < 0) {
      std::memcpy(out.data(), &in[1], count);
    } else {
      std::fill_n(out.data(), count, in[1]);
    }
    in = in.subspan(1 + stored);
    out = out.subspan(count);
  }
  return in.empty() && out.empty();
}

/// Calls `visit(plane, y, samples)` for each line of each channel in a chunk, in stored order.
template <class Visit>
void for_each_line(picture const& image, rect area, Visit visit) {
  for (auto y = area.y; y < area.y + area.height; ++y) {
    for (std::size_t plane = 0; plane < image.sampling.size(); ++plane) {
      auto const sampling = image.sampling[plane];
      if (y % sampling.height == 0) visit(plane, y, area.width / sampling.width);
    }
  }
}

Imf::FrameBuffer slices_of(picture const& image, strip const& band) {
  Imf::FrameBuffer slices;
  auto const origin = image.header.origin;
  for (auto const& channel : image.header.layout.channels) {
    auto const [data, stride] = band.planes[channel.plane];
    auto const [across, down] = image.sampling[channel.plane];
    Imath::V2i const corner{static_cast<int>(origin.x), static_cast<int>(origin.y + band.top)};
    slices.insert(
        image.names[channel.plane],
        Imf::Slice::Make(library_type(channel.type), data, corner, image.header.size.width,
                         band.rows, size_of(channel.type) * across, stride * down,
                         static_cast<int>(across), static_cast<int>(down)));
  }
  return slices;
}

}  // namespace

class chunk_decoder::library_reader {
 public:
  explicit library_reader(input_file& file) : stream_{file}, parts_{stream_, 0, false} {}

  void decode(picture const& image, rect area, strip const& band) {
    if (image.is_tiled) {
      Imf::TiledInputPart part{parts_, image.place.part};
      part.setFrameBuffer(slices_of(image, band));
      part.readTile(static_cast<int>(area.x / image.chunk_size.width),
                    static_cast<int>(area.y / image.chunk_size.height), image.place.x,
                    image.place.y);
    } else {
      Imf::InputPart part{parts_, image.place.part};
      part.setFrameBuffer(slices_of(image, band));
      auto const top = image.header.origin.y + area.y;
      part.readPixels(static_cast<int>(top), static_cast<int>(top + area.height - 1));
    }
  }

 private:
  file_stream stream_;
  Imf::MultiPartInputFile parts_;
};

chunk_decoder::chunk_decoder(input_file& file)
    : file_{file}, inflater_{libdeflate_alloc_decompressor(), libdeflate_free_decompressor} {
  if (!inflater_) throw std::bad_alloc{};
}

chunk_decoder::~chunk_decoder() = default;

void chunk_decoder::decode(picture const& image, exr_chunk_info_t const& chunk, rect area,
                           strip const& band) {
  if (image.compression > EXR_COMPRESSION_ZIP) {
    try {
      if (!library_) library_ = std::make_unique<library_reader>(file_);
      return library_->decode(image, area, band);
    } catch (Iex::BaseExc const&) {
      file_.fail("damaged EXR: a chunk cannot be decompressed");
    }
  }
  auto const& planes = image.header.layout.planes;
  std::size_t bytes = 0;
  for_each_line(image, area, [&](std::size_t plane, std::int64_t /*y*/, std::int64_t samples) {
    bytes += samples * planes[plane].pixel_bytes;
  });
  file_.read_exactly(chunk.data_offset, packed_.reset(chunk.packed_size));
  auto const* in = unpack(image.compression, bytes);
  for_each_line(image, area, [&](std::size_t plane, std::int64_t y, std::int64_t samples) {
    std::int64_t const size = planes[plane].pixel_bytes;
    auto const step = image.sampling[plane].width;
    auto* const out = row_to_fill(band, y, plane) + area.x * size;
    if (step == 1) {
      std::memcpy(out, in, samples * size);
    } else {
      for (std::int64_t i = 0; i < samples; ++i) {
        std::memcpy(out + i * step * size, in + i * size, size);
      }
    }
    in += samples * size;
  });
}

uint8_t const* chunk_decoder::unpack(exr_compression_t compression, std::size_t bytes) {
  // A chunk that compression would not shrink is stored as it is.
  if (packed_.size() == bytes) return reinterpret_cast<uint8_t const*>(packed_.data());
  auto const out = differences_.reset(bytes);
  bool const filled =
      compression == EXR_COMPRESSION_RLE
          ? expand_runs(packed_.bytes(), out)
          : compression != EXR_COMPRESSION_NONE &&
                libdeflate_zlib_decompress(inflater_.get(), packed_.data(), packed_.size(),
                                           out.data(), bytes, nullptr) == LIBDEFLATE_SUCCESS;
  if (!filled) file_.fail("damaged EXR: a chunk does not hold its pixels");
  auto* const halves = reinterpret_cast<uint8_t*>(out.data());
  auto* const lines = reinterpret_cast<uint8_t*>(lines_.reset(bytes).data());
  sum_differences(halves, bytes);
  interleave(halves, bytes, lines);
  return lines;
}

}  // namespace pxcmp::io::exr
