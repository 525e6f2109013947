#include "picture/display.hpp"

#include <algorithm>

#include "pxcmp/error.hpp"

namespace pxcmp::picture {
namespace {

using std::uint8_t;

/// Consecutive pixels, with an array for each channel.
struct colours {
  uint8_t const* __restrict r;
  uint8_t const* __restrict g;
  uint8_t const* __restrict b;
  uint8_t const* __restrict alpha;
  point start;
  int count;
};

void to_faded(colours in, uint8_t* __restrict out) {
  for (int i = 0; i < in.count; ++i) {
    // BT.601's weights in 256ths.
    auto const luma = static_cast<std::uint16_t>(77 * in.r[i] + 150 * in.g[i] + 29 * in.b[i]) >> 8;
    auto const darkness = static_cast<std::uint16_t>((255 - luma) * in.alpha[i]) >> 8;
    // A quarter of it is kept, in 17 steps: finer ones would make the file up to half as large
    // again.
    out[i] = 255 - (darkness + 10) / 16 * 4;
  }
}

void to_rgb(colours in, uint8_t* __restrict out) {
  auto const x = static_cast<uint8_t>(in.start.x);
  auto const y = static_cast<uint8_t>(in.start.y);
  for (int i = 0; i < in.count; ++i) {
    uint8_t const square = (static_cast<uint8_t>(x + i) ^ y) & 8 ? 204 : 255;
    auto const over = [&](uint8_t colour) {
      return static_cast<std::uint16_t>(colour * in.alpha[i] + square * (255 - in.alpha[i])) / 255;
    };
    out[3 * i] = over(in.r[i]);
    out[3 * i + 1] = over(in.g[i]);
    out[3 * i + 2] = over(in.b[i]);
  }
}

void to_rgba(colours in, uint8_t* __restrict out) {
  for (int i = 0; i < in.count; ++i) {
    out[4 * i] = in.r[i];
    out[4 * i + 1] = in.g[i];
    out[4 * i + 2] = in.b[i];
    out[4 * i + 3] = in.alpha[i];
  }
}

template <class Work>
void to_bytes(Work const* __restrict in, int count, float full_range, uint8_t* __restrict out) {
  appearance const look{.full_range = full_range};
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): a unit is never negative.
  for (int i = 0; i < count; ++i) out[i] = static_cast<uint8_t>(look.unit(in[i]) * 255 + 0.5F);
}

/// In doubles, since the range may be a few steps of a float or a 32-bit label.
void stretch(double const* in, int count, std::array<double, 2> range, uint8_t* out) {
  auto const [black, white] = range;
  for (int i = 0; i < count; ++i) {
    double const share = (in[i] - black) / (white - black);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
    out[i] = static_cast<uint8_t>((share > 0 ? std::min(share, 1.0) : 0) * 255 + 0.5);
  }
}

}  // namespace

bool holds_inks(pixel_layout const& layout) {
  return layout.model == colour_model::other && position_of(layout.channels, "C") == 0 &&
         position_of(layout.channels, "K") == 3;
}

std::array<int, 3> colour_channels(pixel_layout const& layout) {
  int const alpha = position_of(layout.channels, alpha_name);
  bool const has_three = layout.model == colour_model::rgb ||
                         (layout.model == colour_model::other && layout.channels.size() >= 3 &&
                          (alpha < 0 || alpha >= 3));
  return has_three ? std::array{0, 1, 2} : std::array{0, 0, 0};
}

display::display(frame_header const& header) {
  if (header.layout.model == colour_model::yuv) {
    try {
      converter_.emplace(header, 8);
    } catch (usage_error const&) {
      // No plain matrix gives its colours, so its luma is shown.
      converter_.reset();
    }
  }
  auto const& layout = converter_ ? converter_->layout() : header.layout;
  int const alpha = position_of(layout.channels, alpha_name);
  is_ink_ = holds_inks(layout);
  std::copy_n(colour_channels(layout).begin(), 3, shown_.begin());
  shown_[3] = is_ink_ ? 3 : alpha > 0 ? alpha : -1;
  reader_.emplace(plan_channels(layout, layout, false).value(), 0);
}

display::display(exposure const& chosen, int side)
    : reader_{{chosen.plan, side}},
      range_{{chosen.black, chosen.white}},
      shown_{chosen.channels[0], chosen.channels[1], chosen.channels[2], -1} {}

void display::faded(strip const& rows, point start, std::int64_t count, uint8_t* out) {
  convert<&to_faded>(rows, start, count, 1, out);
}

void display::rgb(strip const& rows, point start, std::int64_t count, uint8_t* out) {
  convert<&to_rgb>(rows, start, count, 3, out);
}

void display::rgba(strip const& rows, point start, std::int64_t count, uint8_t* out) {
  convert<&to_rgba>(rows, start, count, 4, out);
}

template <auto Convert>
void display::convert(strip const& rows, point start, std::int64_t count, int out_bytes,
                      uint8_t* out) {
  static samples const opaque = [] {
    samples all;
    all.fill(255);
    return all;
  }();
  auto const converted = converter_ ? converter_->convert(rows, start.y, 1, converted_) : strip{};
  auto const& pixels = converter_ ? converted : rows;
  reader_->bind(pixels);

  auto const longest = with_work_type(range_ ? work_type::real : reader_->plan().work,
                                      []<class Work>(Work) { return cpu::span_pixels<Work>; });
  std::array<samples, 4> scratch;
  for (std::int64_t done = 0; done < count; done += longest) {
    cpu::span const part{{start.x + done, start.y},
                         static_cast<int>(std::min<std::int64_t>(longest, count - done))};
    std::array<uint8_t const*, 4> in{};
    for (int c = 0; c < 4; ++c) {
      in[c] = shown_[c] < 0                     ? opaque.data()
              : c > 0 && shown_[c] == shown_[0] ? in[0]
                                                : read(shown_[c], part, scratch[c]);
    }
    if (is_ink_) {
      for (int c = 0; c < 3; ++c) {
        std::transform(in[c], in[c] + part.count, in[3], scratch[c].begin(),
                       [](int ink, int black) { return (255 - ink) * (255 - black) / 255; });
      }
      in = {scratch[0].data(), scratch[1].data(), scratch[2].data(), opaque.data()};
    }
    cpu::compiled_for<Convert>(set_)({in[0], in[1], in[2], in[3], part.start, part.count},
                                     out + done * out_bytes);
  }
}

uint8_t const* display::read(int channel, cpu::span pixels, samples& scratch) const {
  if (range_) {
    cpu::span_array<double> wide;
    stretch(reader_->read(channel, pixels, wide), pixels.count, *range_, scratch.data());
    return scratch.data();
  }
  auto const& plan = reader_->plan();
  if (plan.work == work_type::u8 && plan.full_range == 255) {
    return reader_->read(channel, pixels, scratch);
  }
  with_work_type(plan.work, [&]<class Work>(Work) {
    cpu::span_array<Work> wide;
    cpu::compiled_for<&to_bytes<Work>>(set_)(reader_->read(channel, pixels, wide), pixels.count,
                                             static_cast<float>(plan.full_range), scratch.data());
  });
  return scratch.data();
}

}  // namespace pxcmp::picture
