#include <algorithm>
#include <climits>
#include <cstring>
#include <memory>
#include <new>

#include <dav1d/dav1d.h>

#include "io/heif/codecs.hpp"

namespace pxcmp::io::heif {
namespace {

struct closer {
  void operator()(Dav1dContext* context) const { dav1d_close(&context); }
  void operator()(Dav1dData* data) const { dav1d_data_unref(data); }
};

struct owned_picture : Dav1dPicture {
  owned_picture() : Dav1dPicture{} {}
  owned_picture(owned_picture const&) = delete;
  owned_picture& operator=(owned_picture const&) = delete;
  ~owned_picture() { dav1d_picture_unref(this); }
};

std::unique_ptr<Dav1dContext, closer> open_decoder(extent size, int threads) {
  constexpr std::int64_t block = 128;  // An encoder may round a picture up to whole blocks.
  Dav1dSettings settings;
  dav1d_default_settings(&settings);
  settings.max_frame_delay = 1;
  settings.all_layers = 0;
  settings.logger.callback = nullptr;
  settings.frame_size_limit =
      std::min<std::int64_t>((size.width + block) * (size.height + block), UINT_MAX);
  // Where threads cannot be started, the caller's own will do.
  for (int const count : {std::min(threads, DAV1D_MAX_THREADS), 1}) {
    settings.n_threads = count;
    Dav1dContext* context = nullptr;
    if (dav1d_open(&context, &settings) == 0) return std::unique_ptr<Dav1dContext, closer>{context};
  }
  throw std::bad_alloc{};
}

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
  bool const is_rgb = is_full && sequence.mtrx == DAV1D_MC_IDENTITY && sequence.color_range != 0;
  auto const type = format.bpc > 8 ? sample_type::u16 : sample_type::u8;

  frame result{{.size = {format.w, format.h}}, {.rows = format.h}};
  result.header.yuv = {sequence.mtrx, sequence.color_range != 0};
  auto& layout = result.header.layout;
  layout.model = is_grey ? colour_model::grey : is_rgb ? colour_model::rgb : colour_model::yuv;
  for (int i = 0; i < (is_grey ? 1 : 3); ++i) {
    int const stored = is_rgb ? (i + 2) % 3 : i;  // RGB is coded as G, B, R.
    auto& plane = layout.planes.emplace_back(plane_layout{size_of(type)});
    plane.shift_x = stored > 0 && !is_full ? 1 : 0;
    plane.shift_y = stored > 0 && format.layout == DAV1D_PIXEL_LAYOUT_I420 ? 1 : 0;
    layout.channels.push_back({{(is_rgb ? "RGB" : "YUV")[i]}, type, i, 0, (1U << format.bpc) - 1});
    result.pixels.planes.push_back({static_cast<std::byte const*>(picture->data[stored]),
                                    picture->stride[stored > 0 ? 1 : 0]});
  }
  result.pixels.owner = std::move(picture);
  return result;
}

}  // namespace

frame decode_av1(coded_picture const& coded, input_file const& file, int threads) {
  if (coded.data.empty()) file.fail("an image has no data");
  auto const decoder = open_decoder(coded.size, threads);
  Dav1dData data{};
  auto* const bytes = dav1d_data_create(&data, coded.data.size());
  if (bytes == nullptr) throw std::bad_alloc{};
  std::unique_ptr<Dav1dData, closer> const unsent{&data};
  std::memcpy(bytes, coded.data.data(), coded.data.size());

  std::shared_ptr<owned_picture> picture;
  // dav1d drains only when it is asked for a picture twice with no data in between.
  for (bool drained = false; !drained;) {
    bool const sends = data.sz > 0;
    if (sends) check(dav1d_send_data(decoder.get(), &data), file);
    auto next = std::make_shared<owned_picture>();
    if (check(dav1d_get_picture(decoder.get(), next.get()), file)) {
      if (picture) file.fail("cannot compare an image that is coded as several pictures");
      picture = std::move(next);
    } else {
      drained = !sends;
    }
  }
  if (!picture) file.fail("damaged or cut short: an image decodes to nothing");
  return to_frame(std::move(picture));
}

}  // namespace pxcmp::io::heif
