// The module that reads DICOM: each frame, then each frame of each overlay. It runs in a process of
// its own, for GDCM's sake.

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "core/module.hpp"
#include "io/dicom/colour_table.hpp"
#include "io/dicom/dicom_tags.hpp"
#include "io/parts/strips.hpp"

namespace pxcmp::io::dicom {
namespace {

/// Leaves only each sample's value, with MONOCHROME1 inverted. Returns how many bits that takes.
template <class Sample>
int clean_integers(stored_frame const& stored, pixel_description const& pixels) {
  constexpr int all_bits = 8 * sizeof(Sample);
  std::span const samples{reinterpret_cast<Sample*>(stored.data()),
                          static_cast<std::size_t>(pixels.samples())};
  int bits = pixels.bits_stored;
  auto mask = static_cast<Sample>((std::uint64_t{1} << bits) - 1);
  if (stored.has_spare_bits && bits < all_bits) {
    int const shift = pixels.high_bit + 1 - bits;
    Sample const sign = pixels.is_signed ? Sample{1} << (bits - 1) : 0;
    for (auto& sample : samples) sample = (((sample >> shift) & mask) ^ sign) - sign;
  } else if (!pixels.is_signed &&
             bits<all_bits&& * std::max_element(samples.begin(), samples.end())> mask) {
    bits = all_bits;  // Lossy coding can overshoot.
  }
  if (pixels.photometric == "MONOCHROME1") {
    if (pixels.is_signed || bits == all_bits) mask = ~Sample{0};
    for (auto& sample : samples) sample ^= mask;
  }
  return bits;
}

pixel_layout layout_for(stored_frame const& stored, pixel_description const& pixels, int bits,
                        input_file const& file) {
  auto const type = pixels.is_float    ? (bits == 32 ? sample_type::f32 : sample_type::f64)
                    : pixels.is_signed ? signed_type(pixels.bits_allocated)
                                       : unsigned_type(pixels.bits_allocated);
  auto const& name = pixels.photometric;
  pixel_layout layout;
  if (pixels.channels == 1 && (name.empty() || name.starts_with("MONOCHROME"))) {
    // Floats have no largest value to invert from, so the name tells them apart, as in TIFF.
    bool const is_dark = pixels.is_float && name == "MONOCHROME1";
    layout = interleaved_layout(is_dark ? colour_model::other : colour_model::grey, type,
                                {is_dark ? "darkness" : "Y"});
  } else if (pixels.channels == 3 &&
             (stored.is_rgb || name == "RGB" || name == "YBR_RCT" || name == "YBR_ICT")) {
    layout = layout_of({type, 3});
  } else if (pixels.channels == 3 && name.starts_with("YBR_") && is_unsigned(type)) {
    layout = interleaved_layout(colour_model::yuv, type, {"Y", "U", "V"});
  } else {
    file.fail(
        fmt::format("unsupported DICOM: {} samples as '{}'", pixels.channels, name.substr(0, 16)));
  }
  if (stored.is_planar) layout.planes.assign(pixels.channels, {size_of(type)});
  for (int i = 0; i < pixels.channels; ++i) {
    auto& channel = layout.channels[i];
    if (is_unsigned(type)) channel.max = 0xffff'ffffU >> (32 - bits);
    if (stored.is_planar) channel = {channel.name, type, i, 0, channel.max};
  }
  return layout;
}

/// A bitmap that is drawn over the image.
struct overlay {
  /// The group of its elements, in the high half.
  tag group = 0;
  std::int64_t frames = 1;
  std::int64_t next_frame = 0;
};

class dicom_file_reader {
 public:
  explicit dicom_file_reader(open_request const& request)
      : request_{request}, file_{read_dicom_file(request)} {
    auto const& content = file_.content;
    if (pixels_.photometric == "PALETTE COLOR") table_ = read_colour_table(content, pixels_);
    for (tag group = 0x6000'0000; group <= 0x601e'0000; group += 0x2'0000) {
      auto const count = content.numbers(group + 0x15);
      if (content.find(group + overlay_data) != nullptr) {
        overlays_.push_back(
            {group, count.empty() ? 1 : static_cast<std::int64_t>(std::clamp(count[0], 1.0, 1e9))});
      } else if (content.word_or(group + overlay_bits, 1) == pixels_.bits_allocated &&
                 pixels_.bits_allocated > pixels_.bits_stored && pixels_.channels == 1) {
        overlays_.push_back({group, data_.frames()});
      }
    }
  }

  std::optional<frame> next() {
    if (next_frame_ < data_.frames()) return read_image(next_frame_++);
    if (overlays_.empty()) return std::nullopt;
    auto& first = overlays_.front();
    auto drawn = read_overlay(first.group, first.next_frame);
    if (++first.next_frame == first.frames) overlays_.pop_front();
    return drawn;
  }

 private:
  static constexpr tag overlay_bits = 0x0100;
  static constexpr tag overlay_data = 0x3000;

  [[nodiscard]] frame read_image(std::int64_t number) const {
    auto const stored = data_.read(number);
    int const bytes = pixels_.sample_bytes();
    auto* const clean = bytes == 1   ? clean_integers<std::uint8_t>
                        : bytes == 2 ? clean_integers<std::uint16_t>
                                     : clean_integers<std::uint32_t>;
    int const bits = pixels_.is_float ? pixels_.bits_allocated : clean(stored, pixels_);
    auto const [width, height] = pixels_.size;
    frame image{{pixels_.size}, {.rows = height, .owner = stored.samples}};
    image.header.tags = tags_.of_frame(number);
    if (table_) {
      image.header.layout = layout_of(table_->format);
      image.pixels = blank_frame(image.header);
      table_->colours.expand(stored.data(), bytes, width * height, row_to_fill(image.pixels, 0),
                             *request_.file);
      return image;
    }
    image.header.layout = layout_for(stored, pixels_, bits, *request_.file);
    image.header.yuv.full_range = !pixels_.photometric.starts_with("YBR_PARTIAL");
    if (image.header.layout.model == colour_model::yuv) {
      image.header.tags.full_range = image.header.yuv.full_range;
    }
    auto const* start = stored.samples->data();
    for (auto const& plane : image.header.layout.planes) {
      image.pixels.planes.push_back({start, plane.row_bytes(width)});
      start += plane.row_bytes(width) * height;
    }
    return image;
  }

  [[nodiscard]] frame read_overlay(tag group, std::int64_t number) const {
    auto const& content = file_.content;
    auto const* const bitmap = content.find(group + overlay_data);
    frame_header header{pixels_.size, layout_of(grey8)};
    header.layout.channels[0].max = 1;
    if (bitmap != nullptr) {
      header.size = {content.word_or(group + 0x11, 0), content.word_or(group + 0x10, 0)};
      request_.check_size(header.size);
    }
    if (auto const place = content.words(group + 0x50); place.size() == 2) {
      header.origin = {static_cast<std::int16_t>(place[1]) - 1,
                       static_cast<std::int16_t>(place[0]) - 1};
    }
    frame drawn{header, blank_frame(header)};
    auto const count = header.size.pixels();
    auto* const out = row_to_fill(drawn.pixels, 0);
    if (bitmap != nullptr) {
      read_bits(content, *bitmap, number * count, count, out);
      return drawn;
    }
    // Old files keep it in a spare bit of each sample.
    int const bit = content.word_or(group + 0x102, 0) % pixels_.bits_allocated;
    auto const stored = data_.read(number);
    for (std::int64_t i = 0; i < count; ++i) {
      out[i] = stored.data()[i * pixels_.sample_bytes() + bit / 8] >> bit % 8 & 1;
    }
    return drawn;
  }

  open_request const& request_;
  dicom_file file_;
  pixel_data data_{request_, file_};
  pixel_description const& pixels_ = data_.description();
  dicom_tags tags_{file_.content};
  std::optional<colour_table> table_;
  std::deque<overlay> overlays_;
  std::int64_t next_frame_ = 0;
};

class dicom_source final : public source {
 public:
  explicit dicom_source(open_request request) : request_{std::move(request)} {}

  std::optional<frame_header> next_frame() override {
    if (!reader_) reader_.emplace(request_);
    auto next = reader_->next();
    if (!next) return std::nullopt;
    pixels_ = std::move(next->pixels);
    return std::move(next->header);
  }

  strip read_strip(byte_buffer& /*storage*/) override { return std::move(pixels_); }
  [[nodiscard]] std::string description() const override { return "DICOM (GDCM)"; }

 private:
  open_request request_;
  std::optional<dicom_file_reader> reader_;
  strip pixels_;
};

std::unique_ptr<source> open_dicom(open_request const& request) {
  return std::make_unique<dicom_source>(request);
}

}  // namespace
}  // namespace pxcmp::io::dicom

PXCMP_MODULE_ENTRY(pxcmp::io::dicom::open_dicom)
