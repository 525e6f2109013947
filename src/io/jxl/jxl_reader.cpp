// The module that reads JPEG XL. It runs in a decoder host: Debian's libjxl prints what it finds
// wrong, and aborts on some of it.
//
// An animation's frames are its composed pictures. A still of several layers is its composed
// picture, then each layer. A file that was made from a JPEG is read as that JPEG.

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "core/module.hpp"
#include "io/jpeg/jpeg_reader.hpp"
#include "io/jxl/codestream.hpp"
#include "io/jxl/profile_converter.hpp"
#include "io/parts/boxes.hpp"
#include "io/parts/delays.hpp"
#include "io/parts/strips.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io::jxl {
namespace {

using frames = codestream::frames;

constexpr std::string_view container_signature{"\0\0\0\x0cJXL \r\n\x87\n", 12};

JxlPixelFormat format_of(sample_type type, std::uint32_t channels) {
  return {.num_channels = channels,
          .data_type = type == sample_type::u8    ? JXL_TYPE_UINT8
                       : type == sample_type::u16 ? JXL_TYPE_UINT16
                                                  : JXL_TYPE_FLOAT};
}

/// A channel of the depth that the file declares. libjxl passes every sample through a float.
channel_layout declared_channel(std::uint32_t bits, std::uint32_t exponent_bits,
                                input_file const& file) {
  if (exponent_bits > 0) return {.type = sample_type::f32, .max = 0};
  if (bits > 16) file.fail("cannot compare JPEG XL with integers of over 16 bits exactly");
  return {.type = unsigned_type(static_cast<int>(bits)), .max = (1U << bits) - 1};
}

/// Sets each of a frame's samples in `channel` to `change` of it.
template <class Change>
void change_samples(frame const& image, channel_layout const& channel, Change change) {
  auto const change_as = [&]<class Sample>(Sample /*type*/) {
    auto const step = image.header.layout.planes[channel.plane].pixel_bytes;
    auto* at = row_to_fill(image.pixels, 0, channel.plane) + channel.offset;
    for (auto left = image.header.size.pixels(); left > 0; --left, at += step) {
      store(at, static_cast<Sample>(change(load<Sample>(at))));
    }
  };
  if (channel.type == sample_type::u8) change_as(std::uint8_t{});
  if (channel.type == sample_type::u16) change_as(std::uint16_t{});
  if (channel.type == sample_type::f32) change_as(float{});
}

/// libjxl stretches integers to 8 or 16 bits. Rounding takes them back to what was stored.
void restore_depth(frame const& image, channel_layout const& channel) {
  std::uint64_t const full = unsigned_max(channel.type);
  if (channel.max == full) return;
  change_samples(image, channel, [full, max = channel.max](auto value) {
    return (static_cast<std::uint64_t>(value) * max + full / 2) / full;
  });
}

template <class Sample>
void round_samples(float const* in, std::int64_t count, float max, std::uint8_t* out) {
  for (std::int64_t i = 0; i < count; ++i) {
    auto const value = std::isnan(in[i]) ? 0 : std::clamp(in[i], 0.F, 1.F);
    store(out + i * sizeof(Sample), static_cast<Sample>(std::lrint(value * max)));
  }
}

class jxl_source final : public source {
 public:
  jxl_source(open_request const& request, byte_buffer bytes)
      : request_{request}, bytes_{std::move(bytes)} {
    start_pass(frames::composed);
    describe();
  }

  std::optional<frame_header> next_frame() override {
    if (stream_->advance() == JXL_DEC_SUCCESS) {
      stream_->check_ending();
      if (pass_ == frames::layers || !has_layers()) return std::nullopt;
      start_pass(frames::layers);
      return next_frame();
    }
    JxlFrameHeader stored{};
    stream_->check(JxlDecoderGetFrameHeader(stream_->get(), &stored));
    auto header = header_;
    if (pass_ == frames::layers) {
      auto const& layer = stored.layer_info;
      header.size = {layer.xsize, layer.ysize};
      header.origin = {layer.crop_x0, layer.crop_y0};
    }
    auto const& info = stream_->info();
    if (info.have_animation != 0 && (std::exchange(started_, true) || stored.is_last == 0)) {
      auto const tick = 1.0 * info.animation.tps_denominator / info.animation.tps_numerator;
      header.time = time_;
      header.tags.delay = delay_in_ticks(stored.duration, tick);
      header.tags.plays = info.animation.num_loops;
      time_ += stored.duration * tick;
    }
    decode(header);
    return header;
  }

  strip read_strip(byte_buffer& /*storage*/) override { return std::move(frame_.pixels); }
  [[nodiscard]] std::string description() const override { return "JPEG XL (libjxl)"; }

 private:
  void start_pass(frames wanted) {
    pass_ = wanted;
    stream_.emplace(request_, bytes_.bytes(), wanted, JXL_DEC_FRAME | JXL_DEC_FULL_IMAGE);
  }

  /// Reads only the frames' headers.
  [[nodiscard]] bool has_layers() const {
    if (stream_->info().have_animation != 0 || request_.skips_maps) return false;
    codestream headers{request_, bytes_.bytes(), frames::layers, JXL_DEC_FRAME};
    JxlFrameHeader first{};
    headers.check(headers.advance(), JXL_DEC_FRAME);
    headers.check(JxlDecoderGetFrameHeader(headers.get(), &first));
    return first.is_last == 0 || first.layer_info.have_crop != 0;
  }

  /// Plane 0 holds the colour, and plane `i + 1` the extra channel `i`.
  void describe() {
    auto const& info = stream_->info();
    header_.size = {info.xsize, info.ysize};
    header_.orientation = info.orientation;
    header_.tags.colour = stream_->colour();
    auto const colours = static_cast<int>(info.num_color_channels);
    auto colour =
        declared_channel(info.bits_per_sample, info.exponent_bits_per_sample, *request_.file);
    if (auto const profile = header_.tags.colour.profile;
        profile && info.uses_original_profile == 0) {
      converter_ = profile_converter::to(*profile, colours);
      // Linear light then stays, as floats: integers would lose its shadows.
      if (!converter_) colour = {.type = sample_type::f32, .max = 0};
    }
    auto& layout = header_.layout = layout_of({colour.type, colours});
    for (auto& channel : layout.channels) channel.max = colour.max;
    for (std::uint32_t i = 0; i < info.num_extra_channels; ++i) describe_extra(i);
    // Inks are reported first, then alpha, then the unnamed rest.
    std::stable_sort(
        layout.channels.begin() + colours, layout.channels.end(), [](auto const& a, auto const& b) {
          auto const rank = [](auto const& name) { return name == "K" ? 0 : name == "A" ? 1 : 2; };
          return rank(a.name) < rank(b.name);
        });
    for (int i = colours; i < std::ssize(layout.channels); ++i) {
      if (layout.channels[i].name.empty()) layout.channels[i].name = unnamed_channel(i);
    }
  }

  void describe_extra(std::uint32_t index) {
    JxlExtraChannelInfo extra{};
    stream_->check(JxlDecoderGetExtraChannelInfo(stream_->get(), index, &extra));
    auto& layout = header_.layout;
    auto channel =
        declared_channel(extra.bits_per_sample, extra.exponent_bits_per_sample, *request_.file);
    channel.plane = static_cast<std::int32_t>(layout.planes.size());
    if (extra.type == JXL_CHANNEL_ALPHA && !std::exchange(has_alpha_, true)) {
      channel.name = alpha_name;
      if (extra.alpha_premultiplied != 0) header_.tags.remarks = "premultiplied alpha";
    } else if (extra.type == JXL_CHANNEL_BLACK && layout.model == colour_model::rgb &&
               stream_->info().uses_original_profile != 0) {
      layout.model = colour_model::other;
      for (int i = 0; i < 3; ++i) layout.channels[i].name = "CMY"[i];
      channel.name = "K";
    } else if (extra.type == JXL_CHANNEL_SPOT_COLOR) {
      auto const& ink = extra.spot_color;
      auto& words = header_.tags.rendering;
      words += fmt::format("{} {} {} {} {}", words.empty() ? "spot colour" : ",", ink[0], ink[1],
                           ink[2], ink[3]);
    }
    layout.planes.push_back({size_of(channel.type)});
    layout.channels.push_back(std::move(channel));
  }

  void decode(frame_header const& header) {
    auto const& layout = header.layout;
    auto const pixels = header.size.pixels();
    auto const colours = stream_->info().num_color_channels;
    request_.check_size(header.size);
    // libjxl's own samples have 4 bytes, as do those that wait to be converted.
    request_.announce_memory(
        header.size, (converter_ ? 8 : 4) * std::ssize(layout.channels) + bytes_per_pixel(layout));
    stream_->check(stream_->advance(), JXL_DEC_NEED_IMAGE_OUT_BUFFER);
    frame_ = {header, blank_frame(header)};
    byte_buffer const linear{converter_ ? pixels * colours * sizeof(float) : 0};
    auto const format = format_of(converter_ ? sample_type::f32 : layout.channels[0].type, colours);
    stream_->check(
        converter_
            ? JxlDecoderSetImageOutBuffer(stream_->get(), &format, linear.data(), linear.size())
            : JxlDecoderSetImageOutBuffer(stream_->get(), &format, row_to_fill(frame_.pixels, 0),
                                          pixels * layout.planes[0].pixel_bytes));
    for (auto const& extra : std::span{layout.channels}.subspan(colours)) {
      auto const own_format = format_of(extra.type, 1);
      stream_->check(JxlDecoderSetExtraChannelBuffer(
          stream_->get(), &own_format, row_to_fill(frame_.pixels, 0, extra.plane),
          pixels * size_of(extra.type), extra.plane - 1));
    }
    stream_->check(stream_->advance(), JXL_DEC_FULL_IMAGE);

    if (converter_) convert(reinterpret_cast<float*>(linear.data()));
    for (auto const& channel : layout.channels) {
      if (!converter_ || channel.plane > 0) restore_depth(frame_, channel);
      if (layout.model == colour_model::other && (channel.plane == 0 || channel.name == "K")) {
        // JPEG XL stores full ink as 0.
        change_samples(frame_, channel,
                       [full = std::max(channel.max, 1U)](auto value) { return full - value; });
      }
    }
  }

  void convert(float* linear) {
    auto const [width, height] = frame_.header.size;
    auto const& colour = frame_.header.layout.channels[0];
    auto const count = width * stream_->info().num_color_channels;
    auto const max = static_cast<float>(colour.max);
    stream_->threads().for_each(height, [&, width = width](std::int64_t y) {
      auto* const row = linear + y * count;
      auto* const out = row_to_fill(frame_.pixels, y);
      converter_->convert(row, width);
      if (colour.type == sample_type::u8) round_samples<std::uint8_t>(row, count, max, out);
      if (colour.type == sample_type::u16) round_samples<std::uint16_t>(row, count, max, out);
      if (colour.type == sample_type::f32) std::memcpy(out, row, count * sizeof(float));
    });
  }

  open_request request_;
  byte_buffer bytes_;
  frames pass_ = frames::composed;
  std::optional<codestream> stream_;
  /// What all frames share.
  frame_header header_;
  bool has_alpha_ = false;
  std::optional<profile_converter> converter_;
  bool started_ = false;
  double time_ = 0;
  frame frame_;
};

/// A restored JPEG, turned as the JPEG XL header says, which outranks the Exif data in it.
class restored_jpeg final : public source {
 public:
  restored_jpeg(open_request request, std::vector<std::byte> jpeg, int orientation)
      : orientation_{orientation} {
    request.file = std::make_shared<input_file>(request.file->name(), std::move(jpeg));
    jpeg_ = open_jpeg(request);
  }

  std::optional<frame_header> next_frame() override {
    auto header = jpeg_->next_frame();
    if (orientation_) header->orientation = *std::exchange(orientation_, std::nullopt);
    return header;
  }
  strip read_strip(byte_buffer& storage) override { return jpeg_->read_strip(storage); }
  [[nodiscard]] std::string description() const override { return jpeg_->description(); }

 private:
  std::optional<int> orientation_;
  std::unique_ptr<source> jpeg_;
};

/// libjxl stops after the first codestream, and so would miss a cut, a second file and a gain map.
std::vector<box> checked_boxes(input_file& file, std::span<std::byte const> bytes) {
  // A last box may state no size, and then takes in a file that follows.
  std::string_view const all{reinterpret_cast<char const*>(bytes.data()), bytes.size()};
  if (all.find(container_signature, 1) != all.npos) {
    file.fail("cannot compare several JPEG XL files in a row");
  }
  if (file.holds(0, "\xff\x0a")) return {};
  auto boxes = read_boxes(file, 0, file.size());
  if (find_box(boxes, "jhgm") != nullptr) file.fail("cannot compare a JPEG XL file's gain map");
  return boxes;
}

std::unique_ptr<source> open_jxl(open_request const& request) {
  auto bytes = request.file->read_all();
  if (find_box(checked_boxes(*request.file, bytes.bytes()), "jbrd") != nullptr) {
    auto const info = codestream{request, bytes.bytes(), frames::composed, 0}.info();
    request.announce_memory({info.xsize, info.ysize}, 12);  // Each coefficient is held twice.
    auto jpeg = info.num_extra_channels == 0 && info.have_animation == 0
                    ? restore_jpeg(bytes.bytes())
                    : std::nullopt;
    if (jpeg) return std::make_unique<restored_jpeg>(request, std::move(*jpeg), info.orientation);
  }
  return std::make_unique<jxl_source>(request, std::move(bytes));
}

}  // namespace
}  // namespace pxcmp::io::jxl

PXCMP_MODULE_ENTRY(pxcmp::io::jxl::open_jxl)
