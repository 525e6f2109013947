// The module that reads JPEG 2000, bare or in a JP2 file.

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <new>

#include <fmt/core.h>
#include <openjpeg.h>

#include "core/module.hpp"
#include "io/parts/boxes.hpp"
#include "io/parts/byte_reader.hpp"
#include "io/parts/single_frame.hpp"
#include "io/parts/strips.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io {
namespace {

using namespace std::string_literals;

constexpr std::string_view codestream_start = "\xff\x4f";

box find_codestream(input_file& file) {
  if (file.holds(0, codestream_start)) return {.end = file.size()};
  auto const boxes = read_boxes(file, 0, file.size());
  auto const* const codestream = find_box(boxes, "jp2c");
  if (codestream == nullptr) file.fail_cut_short();
  if (count_boxes(boxes, "jp2c") > 1) file.fail("cannot compare JPEG 2000 with several images");
  return *codestream;
}

/// Reads the SIZ segment, which comes first. OpenJPEG allocates for every tile that it names.
void check_claims(open_request const& request) {
  auto& file = *request.file;
  auto const codestream = find_codestream(file);
  // DICOM pads a codestream to an even length.
  auto const end = codestream.end - (file.holds(codestream.end - 1, "\0"s) ? 1 : 0);
  if (!file.holds(end - 2, "\xff\xd9")) file.fail_cut_short();
  byte_reader in{file, codestream.start + 8};
  extent size{in.big(4), in.big(4)};
  size.width -= in.big(4);
  size.height -= in.big(4);
  request.check_size(size);
  extent const tile{std::max(in.big(4), 1U), std::max(in.big(4), 1U)};
  auto const tiles = size.width / tile.width * (size.height / tile.height);
  // Missing packets count as empty, so a few bytes could stand for an image of any size.
  constexpr std::int64_t most_pixels_in_a_byte = 1 << 16;
  constexpr std::int64_t least_tile_bytes = 14;
  auto const bytes = static_cast<std::int64_t>(file.size());
  if (size.pixels() / most_pixels_in_a_byte > bytes || tiles > bytes / least_tile_bytes) {
    file.fail(
        fmt::format("claims {}x{} pixels but has only {} bytes", size.width, size.height, bytes));
  }
  in.skip(8);  // Where the first tile starts.
  // OpenJPEG holds each sample in 4 bytes, and then it is copied to 1 or 2.
  request.announce_memory(size, 6 * std::int64_t{std::max(in.big(2), 1U)});
}

/// Names the components. A JP2 file may say which is alpha; otherwise their number does.
pixel_layout name_components(opj_image_t const& image) {
  std::span const components{image.comps, image.numcomps};
  auto const count = static_cast<int>(components.size());
  bool const is_yuv = image.color_space == OPJ_CLRSPC_SYCC || image.color_space == OPJ_CLRSPC_EYCC;
  pixel_layout layout;
  std::string_view colours = "Y";
  if (count >= 4 && image.color_space == OPJ_CLRSPC_CMYK) {
    layout.model = colour_model::other;
    colours = "CMYK";
  } else if (count >= 3 && image.color_space != OPJ_CLRSPC_GRAY) {
    layout.model = is_yuv ? colour_model::yuv : colour_model::rgb;
    colours = is_yuv ? "YUV" : "RGB";
  }
  auto const first_extra = static_cast<int>(colours.size());
  int alpha = first_extra;
  for (int i = count - 1; i >= first_extra; --i) alpha = components[i].alpha != 0 ? i : alpha;
  int unnamed = first_extra + 1;
  for (int i = 0; i < count; ++i) {
    layout.channels.push_back({.name = i < first_extra ? std::string{colours[i]}
                                       : i == alpha    ? alpha_name
                                                       : unnamed_channel(unnamed++),
                               .plane = i});
  }
  if (alpha < count) {
    auto const channels = layout.channels.begin();
    std::rotate(channels + first_extra, channels + alpha, channels + alpha + 1);
  }
  return layout;
}

template <class Sample>
void narrow(OPJ_INT32 const* in, std::int64_t count, std::uint8_t* out) {
  for (std::int64_t i = 0; i < count; ++i) {
    store(out + i * sizeof(Sample), static_cast<Sample>(in[i]));
  }
}

struct memory_stream {
  std::span<std::byte const> bytes;
  std::size_t position = 0;

  static OPJ_SIZE_T read(void* out, OPJ_SIZE_T size, void* opaque) {
    auto& self = *static_cast<memory_stream*>(opaque);
    if (self.position >= self.bytes.size()) return static_cast<OPJ_SIZE_T>(-1);
    size = std::min(size, self.bytes.size() - self.position);
    std::memcpy(out, &self.bytes[self.position], size);
    self.position += size;
    return size;
  }
  static OPJ_OFF_T skip(OPJ_OFF_T count, void* opaque) {
    static_cast<memory_stream*>(opaque)->position += count;
    return count;
  }
  static OPJ_BOOL seek(OPJ_OFF_T position, void* opaque) {
    static_cast<memory_stream*>(opaque)->position = position;
    return OPJ_TRUE;
  }
};

using owned_image = std::unique_ptr<opj_image_t, void (*)(opj_image_t*)>;

owned_image decode(open_request const& request) {
  auto& file = *request.file;
  auto const bytes = file.read_all();
  // No coded data holds a marker, so this is where one codestream ends and another starts.
  std::string_view const all{reinterpret_cast<char const*>(bytes.data()), bytes.size()};
  for (auto const& start : {"\xff\x4f\xff\x51"s, "\0\0\0\x0cjP  "s}) {
    for (auto const& ending : {"\xff\xd9"s, "\xff\xd9\0"s}) {
      auto const at = all.find(ending + start);
      if (at != all.npos) request.check_no_second_file(at + ending.size(), start);
    }
  }
  memory_stream memory{bytes.bytes()};
  std::string complaint;
  std::unique_ptr<opj_stream_t, void (*)(opj_stream_t*)> const stream{
      opj_stream_default_create(OPJ_TRUE), opj_stream_destroy};
  std::unique_ptr<opj_codec_t, void (*)(opj_codec_t*)> const codec{
      opj_create_decompress(file.holds(0, codestream_start) ? OPJ_CODEC_J2K : OPJ_CODEC_JP2),
      opj_destroy_codec};
  if (!stream || !codec) throw std::bad_alloc{};
  opj_stream_set_user_data(stream.get(), &memory, nullptr);
  opj_stream_set_user_data_length(stream.get(), bytes.size());
  opj_stream_set_read_function(stream.get(), memory_stream::read);
  opj_stream_set_skip_function(stream.get(), memory_stream::skip);
  opj_stream_set_seek_function(stream.get(), memory_stream::seek);
  auto const keep_first = [](char const* message, void* kept) {
    auto& text = *static_cast<std::string*>(kept);
    if (text.empty()) text.assign(message, std::strcspn(message, "\n"));
  };
  opj_set_error_handler(codec.get(), keep_first, &complaint);

  opj_dparameters_t settings;
  opj_set_default_decoder_parameters(&settings);
  opj_setup_decoder(codec.get(), &settings);
  opj_codec_set_threads(codec.get(), request.threads > 1 ? std::min(request.threads, 16) : 0);
  errno = 0;
  opj_image_t* image = nullptr;
  bool const has_header = opj_read_header(stream.get(), codec.get(), &image) != 0;
  owned_image owned{image, opj_image_destroy};
  if (!has_header || opj_decode(codec.get(), stream.get(), image) == 0 ||
      opj_end_decompress(codec.get(), stream.get()) == 0 || !complaint.empty()) {
    if (errno == ENOMEM) throw std::bad_alloc{};
    file.fail("damaged JPEG 2000, or a kind that OpenJPEG lacks: " +
              (complaint.empty() ? "cannot be decoded" : complaint));
  }
  return owned;
}

/// Fills in the channel, and its plane in `header`.
void describe(opj_image_comp_t const& component, channel_layout& channel, frame_header& header,
              input_file const& file) {
  auto const bits = static_cast<int>(component.prec);
  if (component.data == nullptr || bits < 1 || bits > 31) {
    file.fail("damaged JPEG 2000: a channel cannot be decoded");
  }
  channel.type = component.sgnd != 0 ? signed_type(bits) : unsigned_type(bits);
  channel.max = component.sgnd != 0 ? 0 : (1U << bits) - 1;
  auto& plane = header.layout.planes[channel.plane];
  plane = {size_of(channel.type), static_cast<std::uint8_t>(std::countr_zero(component.dx)),
           static_cast<std::uint8_t>(std::countr_zero(component.dy))};
  if (!std::has_single_bit(component.dx) || !std::has_single_bit(component.dy) ||
      plane.row_bytes(header.size.width) != std::int64_t{component.w} * plane.pixel_bytes ||
      plane.rows(0, header.size.height) != component.h) {
    file.fail("cannot compare JPEG 2000 with this subsampling");
  }
}

/// From the resolution for display, or else that of capture.
std::optional<double> pixel_aspect(input_file& file) {
  box within{.end = file.size()};
  for (auto const* const type : {"jp2h", "res "}) {
    auto const boxes = read_boxes(file, within.start, within.end);
    if (find_box(boxes, type) == nullptr) return std::nullopt;
    within = *find_box(boxes, type);
  }
  auto const boxes = read_boxes(file, within.start, within.end);
  auto const* const found = find_box(boxes, count_boxes(boxes, "resd") > 0 ? "resd" : "resc");
  if (found == nullptr) return std::nullopt;
  // Pixels in a metre down and across as fractions, then their powers of ten.
  byte_reader in{file, found->start};
  auto const fraction = [&in] {
    double const numerator = in.big(2);
    return numerator / in.big(2);
  };
  auto const power = [&in] { return std::pow(10.0, static_cast<std::int8_t>(in.byte())); };
  double aspect = fraction();
  aspect /= fraction();
  aspect *= power();
  aspect /= power();
  return std::isnormal(aspect) ? std::optional{aspect} : std::nullopt;
}

frame_tags tags_of(opj_image_t const& image, input_file& file) {
  if (file.holds(0, codestream_start)) return {};
  frame_tags tags{.colour = {.could_be_stated = true}, .pixel_aspect = pixel_aspect(file)};
  tags.colour.set_profile(std::as_bytes(std::span{image.icc_profile_buf, image.icc_profile_len}));
  return tags;
}

frame read_jpeg2000(open_request const& request) {
  check_claims(request);
  auto const image = decode(request);
  frame_header header{{image->x1 - image->x0, image->y1 - image->y0}, name_components(*image)};
  header.layout.planes.resize(image->numcomps);
  for (auto& channel : header.layout.channels) {
    describe(image->comps[channel.plane], channel, header, *request.file);
  }
  header.tags = tags_of(*image, *request.file);
  if (header.layout.model == colour_model::yuv) header.tags.full_range = true;
  auto pixels = blank_frame(header);
  for (std::size_t i = 0; i < pixels.planes.size(); ++i) {
    auto const& component = image->comps[i];
    auto const bytes = header.layout.planes[i].pixel_bytes;
    auto* const copy = bytes == 1   ? narrow<std::uint8_t>
                       : bytes == 2 ? narrow<std::uint16_t>
                                    : narrow<std::uint32_t>;
    copy(component.data, std::int64_t{component.w} * component.h, row_to_fill(pixels, 0, i));
  }
  return {std::move(header), std::move(pixels)};
}

std::unique_ptr<source> open_jpeg2000(open_request const& request) {
  return std::make_unique<single_frame>([request] { return read_jpeg2000(request); },
                                        "JPEG 2000 (OpenJPEG)");
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_jpeg2000)
