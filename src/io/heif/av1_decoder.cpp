#include "io/heif/av1_decoder.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <memory>
#include <new>

#include <dav1d/dav1d.h>

namespace pxcmp::io::heif {
namespace {

struct owned_picture : Dav1dPicture {
  owned_picture() : Dav1dPicture{} {}
  owned_picture(owned_picture const&) = delete;
  owned_picture& operator=(owned_picture const&) = delete;
  ~owned_picture() { dav1d_picture_unref(this); }
};

/// Returns whether the call did something, as opposed to needing another one first.
bool check(int status, input_file const& file) {
  if (status == DAV1D_ERR(ENOMEM)) throw std::bad_alloc{};
  if (status == DAV1D_ERR(ERANGE)) {
    file.fail("damaged HEIF: an image is larger than its header says");
  }
  if (status < 0 && status != DAV1D_ERR(EAGAIN)) file.fail("damaged AVIF: it cannot be decoded");
  return status >= 0;
}

frame to_frame(std::shared_ptr<owned_picture> picture) {
  auto const& format = picture->p;
  auto const& sequence = *picture->seq_hdr;
  bool const is_grey = format.layout == DAV1D_PIXEL_LAYOUT_I400;
  bool const is_full = format.layout == DAV1D_PIXEL_LAYOUT_I444;
  auto const type = format.bpc > 8 ? sample_type::u16 : sample_type::u8;

  frame result{{.size = {format.w, format.h}}, {.rows = format.h}};
  result.header.yuv = {sequence.mtrx, sequence.color_range != 0};
  result.header.tags.colour.primaries = sequence.pri;
  result.header.tags.colour.transfer = sequence.trc;
  auto& layout = result.header.layout;
  layout.model = is_grey ? colour_model::grey : colour_model::yuv;
  for (int i = 0; i < (is_grey ? 1 : 3); ++i) {
    auto& plane = layout.planes.emplace_back(plane_layout{size_of(type)});
    plane.shift_x = i > 0 && !is_full ? 1 : 0;
    plane.shift_y = i > 0 && format.layout == DAV1D_PIXEL_LAYOUT_I420 ? 1 : 0;
    layout.channels.push_back({{"YUV"[i]}, type, i, 0, (1U << format.bpc) - 1});
    result.pixels.planes.push_back(
        {static_cast<std::byte const*>(picture->data[i]), picture->stride[i > 0 ? 1 : 0]});
  }
  result.pixels.owner = std::move(picture);
  return result;
}

}  // namespace

av1_decoder::av1_decoder(input_file const& file, extent largest, int threads, av1_layers layers)
    : file_{file}, layer_{layers.spatial_layer} {
  constexpr std::int64_t block = 128;  // An encoder may round a picture up to whole blocks.
  Dav1dSettings settings;
  dav1d_default_settings(&settings);
  settings.max_frame_delay = 1;
  settings.operating_point = layers.operating_point;
  settings.all_layers = layer_ ? 1 : 0;
  settings.logger.callback = nullptr;
  settings.frame_size_limit =
      std::min<std::int64_t>((largest.width + block) * (largest.height + block), UINT_MAX);
  // Where threads cannot be started, the caller's own will do.
  for (int const count : {std::min(threads, DAV1D_MAX_THREADS), 1}) {
    settings.n_threads = count;
    if (dav1d_open(&context_, &settings) == 0) return;
  }
  throw std::bad_alloc{};
}

av1_decoder::~av1_decoder() { dav1d_close(&context_); }

frame av1_decoder::decode(std::span<std::byte const> coded) {
  if (coded.empty()) file_.fail("an image has no data");
  Dav1dData data{};
  auto* const bytes = dav1d_data_create(&data, coded.size());
  if (bytes == nullptr) throw std::bad_alloc{};
  std::unique_ptr<Dav1dData, void (*)(Dav1dData*)> const unsent{&data, dav1d_data_unref};
  std::memcpy(bytes, coded.data(), coded.size());

  std::shared_ptr<owned_picture> picture;
  // dav1d drains only when it is asked for a picture twice with no data in between.
  for (bool drained = false; !drained;) {
    bool const sends = data.sz > 0;
    if (sends) check(dav1d_send_data(context_, &data), file_);
    auto next = std::make_shared<owned_picture>();
    if (!check(dav1d_get_picture(context_, next.get()), file_)) {
      drained = !sends;
    } else if (!layer_ || next->frame_hdr->spatial_id == *layer_) {
      if (picture) file_.fail("cannot compare an image that is coded as several pictures");
      picture = std::move(next);
    }
  }
  if (!picture) file_.fail("damaged or cut short: an image decodes to nothing");
  return to_frame(std::move(picture));
}

}  // namespace pxcmp::io::heif
